#include "kernels/shim/Releases.h"

#include "kernels/injection/Redirect.h"
#include "kernels/shim/Driver.h"

#include <link.h>
#include <malloc.h>
#include <sys/mman.h>

#include <atomic>

namespace kernels {
namespace {

std::atomic<void (*)(guard::Range)> beforeRelease = nullptr;

void tell(const void* start, std::size_t bytes)
{
    beforeRelease.load()({addressOf(start), addressOf(start) + bytes});
}

void tellOfBlock(void* block)
{
    if (const std::size_t bytes = malloc_usable_size(block); bytes >= core::rerun::leastPinned)
        tell(block, bytes);
}

// NOLINTBEGIN(cppcoreguidelines-no-malloc): these stand in for the C library's
void freeBlock(void* block)
{
    tellOfBlock(block);
    std::free(block);
}

void* resizeBlock(void* block, std::size_t bytes)
{
    tellOfBlock(block);
    return std::realloc(block, bytes);
}
// NOLINTEND(cppcoreguidelines-no-malloc)

int unmapPages(void* start, std::size_t bytes)
{
    tell(start, bytes);
    return munmap(start, bytes);
}

void* remapPages(void* start, std::size_t bytes, std::size_t newBytes, int flags, void* newStart)
{
    tell(start, bytes);
    return mremap(start, bytes, newBytes, flags, newStart);
}

void* mapPages(void* start, std::size_t bytes, int rights, int flags, int file, off_t offset)
{
    if ((static_cast<unsigned>(flags) & MAP_FIXED) != 0)
        tell(start, bytes);
    return mmap(start, bytes, rights, flags, file, offset);
}

int advisePages(void* start, std::size_t bytes, int advice)
{
    if (advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE)
        tell(start, bytes);
    return madvise(start, bytes, advice);
}

} // namespace

void watchReleases(void (*before)(guard::Range bytes))
{
    static std::atomic<std::uint64_t> covered = 0;
    std::uint64_t loaded = 0;
    dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t, void* count) {
            *static_cast<std::uint64_t*>(count) = info->dlpi_adds;
            return 1;
        },
        &loaded);
    beforeRelease = before;
    if (covered.exchange(loaded) != loaded)
        redirect({{"free", &freeBlock},
                  {"realloc", &resizeBlock},
                  {"munmap", &unmapPages},
                  {"mremap", &remapPages},
                  {"mmap", &mapPages},
                  {"mmap64", &mapPages},
                  {"madvise", &advisePages}});
}

} // namespace kernels
