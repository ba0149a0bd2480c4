{
  global: aclnn*;
  local: *;
};
