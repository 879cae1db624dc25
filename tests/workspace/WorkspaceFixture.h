#pragma once

#include "tests/support/FakeGpu.h"
#include "tests/support/NoDriver.h"
#include "tests/support/Unsaved.h"

#include <QTemporaryDir>
#include <QtCore/qtestsupport_core.h>

namespace test {

/// A started workspace on a fake GPU, which a test can end and start again.
class WorkspaceFixture : public testing::Test, protected FakeGpu {
protected:
    WorkspaceFixture() { restart(); }

    static void waitUntil(const std::function<bool()>& isSo)
    {
        if (!QTest::qWaitFor(isSo, 120'000))
            throw std::runtime_error("the workspace hangs");
    }

    void settle()
    {
        waitUntil([this] { return !workspace->isBusy(); });
    }

    /// Unless the old workspace was closed first, this is a crash soon after its last change.
    void startAgain(ui::Services services, const QString& recordings = {})
    {
        if (workspace && !workspace->workbook().reading().isBusy())
            waitUntil([this] { return workspace->workbook().isWritten(); });
        workspace.reset();
        workspace = std::make_unique<ui::Workspace>(std::move(services), recordings);
        workspace->start();
    }

    void restart()
    {
        startAgain({backend()});
        settle();
    }

    ui::RunId run(std::int64_t streams)
    {
        workspace->experiment().set("streams", streams);
        workspace->run();
        settle();
        return runs().all().back().id;
    }

    void save(ui::RunId id, const QString& name)
    {
        workspace->documents().save(get(id), folder.filePath(name));
    }

    ui::Runs& runs() { return workspace->runs(); }

    const ui::Run& get(ui::RunId id)
    {
        if (const ui::Run* found = runs().find(id))
            return *found;
        throw std::runtime_error("the run is gone");
    }

    const core::Chart& shown() { return *workspace->comparer().shown()->chart; }
    std::vector<int> streams() { return streamsOfRuns(*workspace); }
    std::string said(ui::Channel channel)
    {
        return workspace->messages().text(channel).toStdString();
    }

    QTemporaryDir folder;
    Gate gate;
    std::unique_ptr<ui::Workspace> workspace;
};

} // namespace test
