#include "kernels/injection/AddressBook.h"

#include <gtest/gtest.h>
#include <random>

namespace {

TEST(AddressBook, GivesEachByteOnePlaceAndNoTwoTheSame)
{
    using Place = std::pair<std::uint32_t, std::int64_t>;
    for (unsigned seed = 0; seed < 200; ++seed) {
        std::mt19937 random(seed);
        kernels::AddressBook book;
        book.allocate(5000, 100);
        std::map<std::uint64_t, Place> places;
        std::map<Place, std::uint64_t> addresses;
        for (int copies = 0; copies < 12; ++copies) {
            std::uint64_t address = (copies % 4 == 0 ? 5000 : 1000) + random() % 60;
            const std::uint64_t end = address + 1 + random() % 30;
            for (const auto& [buffer, offset, bytes] : book.cover(address, end - address)) {
                for (Place place{buffer, offset}; place.second < offset + bytes;
                     ++place.second, ++address) {
                    ASSERT_EQ(places.try_emplace(address, place).first->second, place);
                    ASSERT_EQ(addresses.try_emplace(place, address).first->second, address);
                }
            }
            ASSERT_EQ(address, end) << "seed " << seed;
        }
    }
}

TEST(AddressBook, FindsPointersOnlyIntoLiveAllocations)
{
    kernels::AddressBook book;
    const auto bufferAt = [&](std::uint64_t address) {
        return book.find(address).value_or(kernels::AddressBook::Piece()).buffer;
    };
    book.allocate(1000, 100);
    book.allocate(2000, 100);
    book.cover(3000, 100);
    EXPECT_EQ(bufferAt(1099), 1);
    EXPECT_EQ(bufferAt(999) + bufferAt(1100) + bufferAt(3000), 0);
    EXPECT_EQ(book.release(1000), 1);
    EXPECT_EQ(bufferAt(1000), 0);
    EXPECT_EQ(book.allocate(1990, 20), 4) << "over one that went with its context";
    EXPECT_EQ(bufferAt(2050), 0);
}

} // namespace
