{
  global: acl*; Hccl*; mstx*; pemsim*; rt*; *_s; __trunc*bf2;
  local: *;
};
