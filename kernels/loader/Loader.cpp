// libstreamscope-tracer.so: the driver loads it into a program through CUDA_INJECTION64_PATH, and
// NVTX through NVTX_INJECTION64_PATH. It hands on to the tracer that is linked with the right
// CUPTI. CUPTI 12 does not see the calls that are new in CUDA 13, and CUPTI 13 needs a newer driver
// and GPU.

#include <dlfcn.h>
#include <glob.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>

namespace {

using Path = std::array<char, PATH_MAX>;

long numberIn(const char* folder, const char* name)
{
    Path path{};
    std::array<char, 32> text{};
    std::ignore = std::snprintf(path.data(), path.size(), "%s/%s", folder, name);
    if (std::FILE* const file = std::fopen(path.data(), "re")) {
        std::ignore = std::fgets(text.data(), text.size(), file);
        std::ignore = std::fclose(file);
    }
    return std::strtol(text.data(), nullptr, 16);
}

/// CUDA cannot be asked while it starts, so this goes by the PCI ids.
bool hasGpuBeforeTuring()
{
    constexpr long nvidia = 0x10DE;
    constexpr long firstTuring = 0x1E00;
    constexpr long displayClass = 3;
    glob_t devices{};
    bool found = false;
    glob("/sys/bus/pci/devices/*", 0, nullptr, &devices);
    for (std::size_t i = 0; i < devices.gl_pathc; ++i) {
        const char* device = devices.gl_pathv[i];
        found |= numberIn(device, "vendor") == nvidia &&
                 numberIn(device, "class") / 0x10000 == displayClass &&
                 numberIn(device, "device") < firstTuring;
    }
    globfree(&devices);
    return found;
}

/// A process can use only one CUPTI, so one that the program has brought decides.
int bestMajor()
{
    if (dlopen("libcupti.so.13", RTLD_LAZY | RTLD_NOLOAD) != nullptr)
        return 13;
    if (dlopen("libcupti.so.12", RTLD_LAZY | RTLD_NOLOAD) != nullptr)
        return 12;
    void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
    return driver != nullptr && dlsym(driver, "cuCtxSynchronize_v2") != nullptr &&
                   !hasGpuBeforeTuring()
               ? 13
               : 12;
}

/// A build from source has only the tracer of its own toolkit.
void* loadTracer()
{
    Dl_info own{};
    dladdr(reinterpret_cast<void*>(&loadTracer), &own);
    for (const int major : {bestMajor(), 12, 13}) {
        Path path{};
        std::ignore =
            std::snprintf(path.data(), path.size(), "%.*s-%d.so",
                          static_cast<int>(std::strlen(own.dli_fname) - std::strlen(".so")),
                          own.dli_fname, major);
        if (void* const tracer = dlopen(path.data(), RTLD_NOW))
            return tracer;
    }
    return nullptr;
}

void* tracer()
{
    static void* const loaded = loadTracer();
    return loaded;
}

template <typename... Arguments>
int handOn(const char* entry, Arguments... arguments)
{
    return tracer() == nullptr
               ? 0
               : reinterpret_cast<int (*)(Arguments...)>(dlsym(tracer(), entry))(arguments...);
}

} // namespace

extern "C" int InitializeInjection()
{
    handOn("InitializeInjection");
    return 1;
}

extern "C" int InitializeInjectionNvtx2(const void* (*exportTable)(unsigned id))
{
    return handOn("InitializeInjectionNvtx2", exportTable);
}
