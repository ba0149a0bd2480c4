{
  global: aclrtc*;
  local: *;
};
