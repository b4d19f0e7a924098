// The vendor queues a launch as a callback. Here it runs at once.
#pragma once
#include <functional>
#include <string>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace at_npu::native {

class OpCommand {
public:
    static void RunOpApi(const std::string& name, std::function<int()> call, bool waits = false)
    {
        int status = call();
        TORCH_CHECK(!status, name, " failed with error ", status);
        if (waits) c10_npu::getCurrentNPUStream().synchronize();
    }

    OpCommand& Name(const std::string& given) { return name = given, *this; }
    OpCommand& SetCustomHandler(std::function<int()> given) { return handler = given, *this; }
    void Run()
    {
        TORCH_CHECK(handler, name, " is one of the vendor's own operators, which ascemu does not emulate");
        RunOpApi(name, handler);
    }

private:
    std::string name;
    std::function<int()> handler;
};

}  // namespace at_npu::native
