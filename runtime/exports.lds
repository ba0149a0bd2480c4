{
  global: acl*; pemsim*; rt*; *_s; __trunc*bf2;
  local: *;
};
