{
  global:
    acl*;
    pemsim*;
    extern "C++" {
      CommonOpExecutorRun*;
      acl*;
      fe::*;
      l0op::*;
      op::*;
      pemsim::CheckKernel*;
      pemsim::aclnn::*;
    };
  local: *;
};
