{
  global: mspti*;
  local: *;
};
