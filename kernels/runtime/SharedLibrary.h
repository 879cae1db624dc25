#pragma once

#include <dlfcn.h>

#include <string>

namespace kernels {

/// A library that is loaded only when needed, and then stays for the life of the process.
class SharedLibrary {
public:
    explicit SharedLibrary(const std::string& name) : m_handle(dlopen(name.c_str(), RTLD_LAZY)) {}
    bool loaded() const { return m_handle != nullptr; }

    /// Null if the library or the function is missing.
    template <typename Function>
    Function* find(const char* name) const
    {
        return loaded() ? reinterpret_cast<Function*>(dlsym(m_handle, name)) : nullptr;
    }

private:
    void* m_handle;
};

} // namespace kernels
