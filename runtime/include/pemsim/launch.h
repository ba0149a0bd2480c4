/* What launches come down to. Programs do not call these themselves. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Sets up this thread's next launch. Calls nest, since a kernel's arguments may launch kernels too. */
__attribute__((visibility("default"))) void pemsimConfigureLaunch(long blocks, void* stream);

/* Names the built-in operator that makes that launch, for profiling tools. The name must last. */
__attribute__((visibility("default"))) void pemsimNameLaunch(const char* operation);

/* Says that the launch being configured has these bytes of workspace only by pemsim's grace. */
__attribute__((visibility("default"))) void pemsimLendWorkspace(const void* start, unsigned long size);

/* Queues a kernel of the bundle that starts at `bundle`. The arguments are copied. */
__attribute__((visibility("default"))) void pemsimLaunchKernel(const void* bundle, const char* symbol,
                                                               const void* arguments, unsigned long size);

/* Prints the message, keeps it for aclGetRecentErrMsg, and returns the code. */
__attribute__((visibility("default"))) int pemsimReportFailure(const char* function, int code,
                                                               const char* message);

/* A program for the vendor's CPU debugging sets no device. */
__attribute__((visibility("default"))) void pemsimUseDefaultDevice(void);

/* Device memory at a host address, or null. pemsimDeviceAddress turns a pointer into it into the device's,
   and leaves any other as it is. */
__attribute__((visibility("default"))) void* pemsimAllocateShared(unsigned long size);
__attribute__((visibility("default"))) void pemsimFreeShared(void* host);
__attribute__((visibility("default"))) void* pemsimDeviceAddress(const void* pointer);

#ifdef __cplusplus
}
#endif
