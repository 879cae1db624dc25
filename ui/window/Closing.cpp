#include "ui/window/Closing.h"

#include "ui/Widgets.h"
#include "ui/panels/JobView.h"
#include "ui/workspace/Workspace.h"

#include <QDialogButtonBox>
#include <QMessageBox>
#include <QPushButton>
#include <QVBoxLayout>

namespace ui {
namespace {

constexpr std::size_t mostRunsNamed = 6;

/// False if the user would rather stay, or a file of theirs fails. The work goes on either way.
bool waitFor(const JobQueue& queue, QWidget& window, const Documents& documents)
{
    if (!queue.isBusy())
        return true;
    QDialog dialog(&window);
    dialog.setObjectName("waiting-to-close");
    dialog.setWindowTitle("Closing Streamscope");
    auto* buttons = new QDialogButtonBox;
    buttons->addButton("&Stay open", QDialogButtonBox::RejectRole);
    auto* column = new QVBoxLayout(&dialog);
    column->setSpacing(12);
    column->addWidget(makeLabel("Streamscope closes once it has finished writing."));
    column->addWidget(new JobView(queue, &dialog));
    column->addWidget(buttons);
    dialog.resize(420, 140);

    bool failed = false;
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    QObject::connect(&documents, &Documents::writeFailed, &dialog, [&] { failed = true; });
    QObject::connect(&queue, &JobQueue::changed, &dialog, [&] {
        if (dialog.isVisible() && (failed || !queue.isBusy()))
            dialog.accept();
    });
    return dialog.exec() == QDialog::Accepted && !failed;
}

QString listOf(const std::vector<Run>& runs)
{
    QStringList lines;
    for (std::size_t i = 0; i < std::min(runs.size(), mostRunsNamed); ++i) {
        const Run& run = runs[i];
        lines << (run.hasUnsavedMarkers()                 ? "The markers of " + run.name
                  : run.hasUnsavedEdits() && run.isInFile ? "The edits of " + run.name
                                                          : run.title());
    }
    if (runs.size() > mostRunsNamed)
        lines << QString("and %1 more").arg(runs.size() - mostRunsNamed);
    return lines.join('\n');
}

/// Empty if the user cancels.
std::optional<Unsaved> askAbout(const std::vector<Run>& runs, QWidget& window,
                                const Recovery& recovery)
{
    const bool canKeep =
        std::ranges::all_of(runs, [&](const Run& run) { return recovery.hasCopy(run.id); });
    QMessageBox box(QMessageBox::Warning, "Closing Streamscope",
                    "This work is not saved:\n\n" + listOf(runs) +
                        "\n\nTo put a run in a file, cancel and use Save trace.",
                    QMessageBox::Discard | QMessageBox::Cancel, &window);
    box.setTextFormat(Qt::PlainText);
    box.button(QMessageBox::Discard)->setText("&Discard");
    box.button(QMessageBox::Discard)->setObjectName("discard");
    box.setDefaultButton(QMessageBox::Cancel);
    QPushButton* keep = nullptr;
    if (canKeep) {
        keep = box.addButton("&Keep for next time", QMessageBox::AcceptRole);
        keep->setObjectName("keep");
        box.setDefaultButton(keep);
    }
    if (box.exec() == QMessageBox::Discard)
        return Unsaved::Discard;
    return canKeep && box.clickedButton() == keep ? std::optional(Unsaved::Keep) : std::nullopt;
}

} // namespace

bool closeWithConsent(QWidget& window, Workspace& workspace)
{
    const Documents& documents = workspace.documents();
    const Recovery& recovery = workspace.recovery();
    if (!waitFor(documents.writes(), window, documents))
        return false;

    // Runs can arrive while the question is open, and an answer covers only those that it named.
    std::optional<Unsaved> answer = Unsaved::Discard;
    std::vector<Run> named;
    while (answer && !std::ranges::equal(workspace.preciousRuns(), named, {}, &Run::id, &Run::id)) {
        if (!waitFor(recovery.copying(), window, documents))
            return false;
        named = workspace.preciousRuns();
        answer = askAbout(named, window, recovery);
    }
    if (answer)
        workspace.close(*answer);
    return answer.has_value();
}

} // namespace ui
