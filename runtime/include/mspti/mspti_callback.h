/* MSPTI's callbacks. They run on the caller's thread with no lock held, so they may call the runtime. */
#pragma once

#include "mspti_cbid.h"
#include "mspti_result.h"

typedef enum {
  MSPTI_CB_DOMAIN_INVALID = 0,
  MSPTI_CB_DOMAIN_RUNTIME = 1,
  MSPTI_CB_DOMAIN_HCCL = 2,
  MSPTI_CB_DOMAIN_SIZE = 3,
  MSPTI_CB_DOMAIN_FORCE_INT = 0x7fffffff
} msptiCallbackDomain;

typedef enum {
  MSPTI_API_ENTER = 0,
  MSPTI_API_EXIT = 1,
  MSPTI_API_CBSITE_FORCE_INT = 0x7fffffff
} msptiApiCallbackSite;

typedef struct {
  msptiApiCallbackSite callbackSite;
  const char* functionName;
  const void* functionParams;      /* A struct that has the function's parameters as its members, in order. */
  const void* functionReturnValue; /* At the exit, its aclError or HcclResult. Null at the entry. */
  const char* symbolName;          /* The kernel of a launch; otherwise null. */
  uint64_t correlationId;          /* That of the call's records; 0 for a call that takes none. */
  uint64_t reserved1;
  uint64_t reserved2;
  uint64_t* correlationData; /* Yours, from the entry to the exit. It starts as 0. */
} msptiCallbackData;

typedef uint32_t msptiCallbackId;
typedef struct msptiSubscriber_st* msptiSubscriberHandle;
typedef void (*msptiCallbackFunc)(void* userdata, msptiCallbackDomain domain, msptiCallbackId cbid,
                                  const msptiCallbackData* cbdata);

/* A process has one subscriber at a time. Its callback may be null. */
MSPTI_API msptiResult msptiSubscribe(msptiSubscriberHandle* subscriber, msptiCallbackFunc callback,
                                     void* userdata);
/* Stops callbacks and collection. The records so far can still be flushed. */
MSPTI_API msptiResult msptiUnsubscribe(msptiSubscriberHandle subscriber);
MSPTI_API msptiResult msptiEnableCallback(uint32_t enable, msptiSubscriberHandle subscriber,
                                          msptiCallbackDomain domain, msptiCallbackId cbid);
MSPTI_API msptiResult msptiEnableDomain(uint32_t enable, msptiSubscriberHandle subscriber,
                                        msptiCallbackDomain domain);
