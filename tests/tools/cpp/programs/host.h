// Device arrays for the test programs.
#pragma once
#include <stdio.h>
#include <string.h>

#include "acl/acl.h"

template <class T>
T* upload(size_t count, T (*value)(size_t))
{
    T *host = new T[count], *device = nullptr;
    for (size_t i = 0; i < count; ++i) host[i] = value(i);
    aclrtMalloc((void**)&device, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(device, count * sizeof(T), host, count * sizeof(T), ACL_MEMCPY_HOST_TO_DEVICE);
    return device;
}

template <class T>
void show(T* device, size_t count)
{
    T* host = new T[count];
    aclrtStreamStatus status;
    aclrtStreamQuery(nullptr, &status);  // unlike a synchronisation, it leaves a launch's error for the caller
    aclrtMemcpy(host, count * sizeof(T), device, count * sizeof(T), ACL_MEMCPY_DEVICE_TO_HOST);
    for (size_t i = 0; i < count; ++i) printf("%g ", double(host[i]));
    printf("\n");
}
