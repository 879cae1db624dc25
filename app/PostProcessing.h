#pragma once
// What `record` adds to a trace once the program has ended. Each takes the lines of the status file
// and gives lines of the trace.

#include <QByteArrayList>

#include <string>

namespace app {

/// The places of the stacks that have debug information.
std::string placeRecords(const QByteArrayList& status);

/// The link's rates for the first GPU that had large copies: from its calibration, or as measured
/// before on this host, or else measured now if `mayMeasure`. Empty if there are none.
std::string linkRecord(const QByteArrayList& status, bool mayMeasure);

} // namespace app
