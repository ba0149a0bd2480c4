/* What launches come down to. Programs do not call these themselves. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Sets up this thread's next launch. Calls nest, since a kernel's arguments may launch kernels too. */
__attribute__((visibility("default"))) void pemsimConfigureLaunch(long blocks, void* stream);

/* Names the built-in operator that makes that launch, for profiling tools. The name must last. */
__attribute__((visibility("default"))) void pemsimNameLaunch(const char* operation);

/* Queues a kernel of the bundle that starts at `bundle`. The arguments are copied. */
__attribute__((visibility("default"))) void pemsimLaunchKernel(const void* bundle, const char* symbol,
                                                               const void* arguments, unsigned long size);

/* Prints the message, keeps it for aclGetRecentErrMsg, and returns the code. */
__attribute__((visibility("default"))) int pemsimReportFailure(const char* function, int code,
                                                               const char* message);

/* Device memory at a host address, or null. pemsimDeviceAddress turns a pointer into it into the device's,
   and leaves any other as it is. */
__attribute__((visibility("default"))) void* pemsimAllocateShared(unsigned long size);
__attribute__((visibility("default"))) void pemsimFreeShared(void* host);
__attribute__((visibility("default"))) void* pemsimDeviceAddress(const void* pointer);

#ifdef __cplusplus
}
#endif
