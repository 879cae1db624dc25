#pragma once

#include "ui/workspace/jobs/JobQueue.h"

#include <QFileInfo>
#include <QLockFile>
#include <optional>

namespace ui {

/// Keeps a scenario's unsaved text on disk as it is typed. A lock beside the copy tells other
/// windows that it is in use. A copy that cannot be written is not reported.
class Autosave {
public:
    struct Text {
        std::string text;
        QString title;
    };

    Autosave() = default;
    Autosave(const Autosave&) = delete;
    Autosave& operator=(const Autosave&) = delete;
    /// Leaves the copy for the next start.
    ~Autosave();

    void keep(const Text& latest);
    /// The text is saved, or is not worth keeping.
    void drop();
    /// Moves the copy among the earlier texts.
    void setAside();
    bool isBusy() const { return m_writes.isBusy(); }

    /// Takes over the newest copy of a window that is gone, and sets any others aside.
    std::optional<Text> adopt();

    /// Those that were set aside, the newest first.
    static QFileInfoList earlier();
    static QString titleOf(const QFileInfo& copy);

private:
    void write();
    /// `move` gets the copy's path, once all that is typed is in it.
    void release(const std::function<void(const QString&)>& move);

    QString m_path; ///< empty while there is no copy
    std::shared_ptr<QLockFile> m_lock;
    std::optional<std::string> m_unwritten;
    JobQueue m_writes;
};

} // namespace ui
