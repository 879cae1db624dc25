#pragma once

#include "core/scenario/Parser.h"
#include "ui/workspace/jobs/Job.h"
#include "ui/workspace/lab/Experiment.h"

namespace ui {

struct ScenarioText {
    QString title{};
    std::string text{};
    std::string original{}; ///< as in its file, or as it started
    QString path{};         ///< empty until it has a file

    bool isModified() const { return text != original; }
};

/// The scenario in the editor. Each text that parses becomes the experiment; one that does not
/// leaves the experiment, and so the chart, as it was.
class ScenarioDocument : public QObject {
    Q_OBJECT

public:
    /// Makes a new text of the old one, or throws an Error that says why not. It runs on another
    /// thread.
    using Rewrite = std::function<std::string(const std::string&)>;

    struct Texts {
        ScenarioText current{};
        std::vector<ScenarioText>
            earlier{}; ///< modified ones that another replaced, the oldest first
    };

    explicit ScenarioDocument(Experiment& experiment);

    bool isOpen() const { return m_experiment.workload().isScenario(); }
    const Texts& texts() const { return m_texts; }
    const std::string& text() const { return m_texts.current.text; }
    const QString& title() const { return m_texts.current.title; }
    /// Empty until it has a file.
    const QString& path() const { return m_texts.current.path; }
    /// It differs from its file, or from what it started as.
    bool isModified() const { return m_texts.current.isModified(); }
    const std::optional<core::Remark>& problem() const { return m_problem; }
    /// Why the last gesture changed nothing.
    const QString& refusal() const { return m_refusal; }
    /// What became of unsaved text, until the next change.
    const QString& note() const { return m_note; }
    bool isBusy() const { return m_rewriting.isBusy(); }

    /// Goes back to the text, or to the first template if there has been none.
    void open();
    /// A modified text that this replaces is kept among the earlier ones.
    void load(std::string text, const QString& title, const QString& path = {});
    /// The same for the text of a run that is in view already, so nothing is predicted.
    void restore(std::string text, const QString& title);
    /// Takes one of the earlier texts back into the editor.
    void reopen(std::size_t index);
    /// Those of a workbook. With `keepsOwn`, its present ones stay too. Nothing is predicted.
    void restore(const Texts& texts, bool isShown, bool keepsOwn);

    /// The editor's own changes.
    void type(std::string text);
    void setParam(const std::string& key, const core::Value& value);
    void rewrite(Rewrite change);
    /// Ignored unless it is of the text as it is now.
    void report(const std::string& text, const core::Remark& remark);
    void markSaved(const std::string& text, const QString& path);

signals:
    /// It is another scenario, so there is nothing to undo.
    void replaced();
    /// A slider or a gesture changed the text. With `continues`, it is one step with the last.
    void rewritten(bool continues);
    /// Its problem, its title or whether it is modified may have changed.
    void stateChanged();

private:
    enum class Then { Predict, Wait };

    void replace(ScenarioText text, Then then);
    void follow(Then then, const QString& note = {});

    Experiment& m_experiment;

    Texts m_texts;
    std::optional<core::Remark> m_problem;
    QString m_refusal;
    QString m_note;
    std::string m_slidParam; ///< if the last change was that one's slider
    Job m_rewriting;
};

} // namespace ui
