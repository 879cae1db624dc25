#pragma once

#include "core/chart/Chart.h"
#include "ui/Services.h"
#include "ui/workspace/Job.h"

#include <QDialog>
#include <QStringDecoder>
#include <QTimer>

#include <mutex>

class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace ui {

struct Preferences;

/// Runs a user's program under the tracer, with its output in view.
class ProgramDialog : public QDialog {
    Q_OBJECT

public:
    /// The fields start from the preferences, and go back there at each start.
    ProgramDialog(const Services& services, Preferences& preferences, QWidget* parent);
    ~ProgramDialog() override;

    bool isBusy() const { return m_job.isBusy(); }
    /// A running program is stopped, and what it recorded still arrives.
    void reject() override;

signals:
    void traced(const std::shared_ptr<const core::Chart>& chart);

private:
    QWidget* withBrowseButton(QLineEdit* field, bool folder);
    void start();
    void showOutput();
    void end(const QString& message);

    const Services& m_services;
    Preferences& m_preferences;
    QLineEdit* m_program;
    QLineEdit* m_arguments;
    QLineEdit* m_folder;
    QLineEdit* m_environment;
    QPlainTextEdit* m_output;
    QLabel* m_status;
    QPushButton* m_start;
    QPushButton* m_stop;

    std::mutex m_mutex;
    QByteArray m_pending; ///< output not yet shown; under the mutex
    QStringDecoder m_decoder{QStringDecoder::Utf8};
    QTimer m_refresh;
    std::stop_source m_stopping;
    Job m_job;
};

} // namespace ui
