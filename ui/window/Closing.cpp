#include "ui/window/Closing.h"

#include "ui/Widgets.h"
#include "ui/panels/JobView.h"
#include "ui/workspace/Workspace.h"

#include <QDialogButtonBox>
#include <QEventLoop>
#include <QMessageBox>
#include <QPushButton>
#include <QVBoxLayout>

namespace ui {
namespace {

/// False if the user would rather stay, or a file of theirs fails. The work goes on either way.
bool waitFor(const JobQueue& queue, QWidget& window, const Documents& documents)
{
    bool failed = false;
    QEventLoop moment;
    QObject::connect(&documents, &Documents::writeFailed, &moment, [&] { failed = true; });
    // Most writes are over before a dialog could be read.
    QTimer::singleShot(200, &moment, &QEventLoop::quit);
    QObject::connect(&queue, &JobQueue::changed, &moment, [&] {
        if (!queue.isBusy())
            moment.quit();
    });
    if (queue.isBusy())
        moment.exec(QEventLoop::ExcludeUserInputEvents);
    if (!queue.isBusy() || failed)
        return !failed;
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

    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    QObject::connect(&queue, &JobQueue::changed, &dialog, [&] {
        if (dialog.isVisible() && (failed || !queue.isBusy()))
            dialog.accept();
    });
    return dialog.exec() == QDialog::Accepted && !failed;
}

bool agreesToLose(QWidget& window)
{
    QMessageBox box(
        QMessageBox::Warning, "Closing Streamscope",
        "The workbook could not be saved, so your latest work would be lost. To keep it, "
        "cancel and use File > Save the workbook as.",
        QMessageBox::Discard | QMessageBox::Cancel, &window);
    box.button(QMessageBox::Discard)->setText("&Discard");
    box.button(QMessageBox::Discard)->setObjectName("discard");
    box.setDefaultButton(QMessageBox::Cancel);
    return box.exec() == QMessageBox::Discard;
}

} // namespace

bool closeWithConsent(QWidget& window, Workspace& workspace)
{
    const Documents& documents = workspace.documents();
    Workbook& workbook = workspace.workbook();
    if (!waitFor(documents.writes(), window, documents))
        return false;
    workbook.flush();
    if (!waitFor(workbook.writing(), window, documents) ||
        (workbook.hasFailed() && workbook.hasWork() && !agreesToLose(window)))
        return false;
    workspace.close();
    return true;
}

} // namespace ui
