#pragma once

#include "core/whatif/WhatIfBase.h"
#include "ui/web/ArrivingTrace.h"
#include "ui/web/Viewer.h"

namespace web {

/// All the state of the page for browsers. The script sends it requests and shows the replies,
/// whose forms are in `script/types.d.ts`.
class Page {
public:
    using FileReader = core::Trace (*)(const std::string& path);

    /// With a reader, a request to open may name a `path`.
    explicit Page(FileReader read = nullptr) : m_read(read) {}

    /// Begins the trace that the next request is to open.
    void beginTrace(bool isShorthand) { m_arriving = std::make_unique<ArrivingTrace>(isShorthand); }
    /// More of its text. False if the rest is not wanted.
    bool addToTrace(std::string_view piece) { return m_arriving->add(piece); }
    /// After a reply with an `error`, the chart is as it was. The reply keeps what came before
    /// the error, such as the controls of a workload that was refused.
    std::string answer(const std::string& requestText);

private:
    using SharedChart = std::shared_ptr<const core::Chart>;

    void carryOut(const core::Json& request, core::Json& reply);
    void open(const core::Json& request);
    void predict(const core::Json& request, core::Json& reply);
    void adopt(core::Trace trace, core::Index phase, Viewer::Range range);
    void edit(const core::Json& request);
    void choosePhase(core::Index phase);
    void light(const core::Json& request);

    FileReader m_read;
    core::Selection m_selection;
    Viewer m_viewer{m_selection};
    std::unique_ptr<ArrivingTrace> m_arriving = std::make_unique<ArrivingTrace>();
    SharedChart m_original; ///< with no edit, on the chosen phase
    std::unique_ptr<core::WhatIfBase> m_base;
    std::shared_ptr<const core::Trace> m_opened; ///< last; a puzzle's attempts are held against it
};

} // namespace web
