#pragma once

#include "core/formats/FlowRecords.h"
#include "core/trace/TraceBuilder.h"

namespace core {

/// Takes the records of one timeline in an .sstrace file: the trace itself, or its baseline.
class TraceSection {
public:
    /// For some of a timeline's records, which another will absorb.
    TraceSection() = default;
    explicit TraceSection(const Fields& opening);

    void add(std::string_view type, const Fields& fields);
    /// Takes only the kinds that come by the million, which need nothing from earlier records.
    bool addIfCommon(std::string_view type, const Fields& fields);
    TraceBuilder& builder() { return m_builder; }
    Trace finish(bool cutShort) &&;

private:
    template <typename Record>
    Record timed(const Fields& fields);
    HostCall onThread(const Fields& fields);
    void addNote(std::string_view type, const Fields& fields);
    void addLink(const Fields& fields);
    void addChange(const Fields& fields);
    Index nameOf(std::string_view text);
    void addOperation(OperationKind kind, const Fields& fields);

    TraceBuilder m_builder{TraceBuilder::Zero::IsATime};
    FlowReader m_flow;
    std::map<std::string, Index, std::less<>> m_names; ///< as the file has them
};

} // namespace core
