#pragma once
// Keeps memory that the program frees, on the GPU or pinned, for its later allocations.

#include "kernels/injection/CallNotes.h"

#include <map>
#include <mutex>
#include <tuple>

namespace kernels {

/// Any thread may use it.
class Pool {
public:
    /// What an allocation asks for. Only a block that is alike but for a larger size can serve it.
    struct Request {
        CUcontext context = nullptr;
        char kind = 0; ///< 'g' on the GPU, 'h' pinned or 'm' managed
        unsigned flags = 0;
        std::uint64_t bytes = 0;

        auto operator<=>(const Request&) const = default;
    };

    static Request requestOf(const CUpti_CallbackData& allocation);

    /// For each allocation that the driver has made.
    void add(std::uint64_t address, const Request& request);
    /// False if it is no such allocation.
    bool keep(std::uint64_t address);
    /// 0 if it has none that fits.
    std::uint64_t take(const Request& request);
    /// The driver has freed this one, or with 0 all.
    void forget(std::uint64_t address);

private:
    std::mutex m_mutex;
    std::map<std::uint64_t, Request> m_blocks; ///< by address
    std::multimap<Request, std::uint64_t> m_kept;
    std::uint64_t m_keptBytes = 0;
};

} // namespace kernels
