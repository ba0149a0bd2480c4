{
  global: acl*; pemsim*; __trunc*bf2;
  local: *;
};
