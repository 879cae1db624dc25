#include "ui/controls/SaveDialog.h"

#include "core/workload/Workload.h"
#include "ui/Text.h"
#include "ui/workspace/jobs/Messages.h"

#include <QFileDialog>

namespace ui {

QString fileStemOf(const core::Trace& trace)
{
    const bool known = trace.run && core::findWorkload(trace.run->workload) != nullptr;
    return (known ? qt(trace.run->workload) : "timeline") +
           (trace.origin == core::Origin::Predicted ? "-predicted" : "");
}

QString askToSave(QWidget& parent, Messages& messages, const QString& title,
                  const QStringList& filters, const QString& stem)
{
    QFileDialog dialog(parent.window(), title, {}, filters.join(";;"));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    const auto follow = [&](const QString& filter) {
        dialog.setDefaultSuffix(filter.section("*.", 1, 1).section(' ', 0, 0).remove(')'));
    };
    follow(filters.first());
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, follow);
    dialog.selectFile(stem + '.' + dialog.defaultSuffix());

    const QString seen = messages.text(Channel::FileError);
    if (dialog.exec() != QDialog::Accepted)
        return {};
    // A failure that came while the dialog covered the window has not been read yet.
    if (messages.text(Channel::FileError) == seen)
        messages.clear(Channel::FileError);
    return dialog.selectedFiles().value(0);
}

} // namespace ui
