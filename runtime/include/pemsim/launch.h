/* What `pemsim cc` turns a `<<<>>>` launch into. Programs do not call these themselves. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Sets up this thread's next launch. Calls nest, since a kernel's arguments may launch kernels too. */
__attribute__((visibility("default"))) void pemsimConfigureLaunch(long blocks, void* stream);

/* Queues a kernel of the bundle that starts at `bundle`. The arguments are copied. */
__attribute__((visibility("default"))) void pemsimLaunchKernel(const void* bundle, const char* symbol,
                                                               const void* arguments, unsigned long size);

#ifdef __cplusplus
}
#endif
