#pragma once

#include "core/base/Progress.h"
#include "core/formats/Protocol.h"

namespace test {

inline core::Reply noDriver(const core::Request&, const core::Progress&)
{
    throw core::Error(core::Fault::NoDriver, "No driver.");
}

} // namespace test
