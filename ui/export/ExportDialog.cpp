#include "ui/export/ExportDialog.h"

#include "ui/Widgets.h"
#include "ui/export/Picture.h"
#include "ui/timeline/RowPicker.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScreen>
#include <QScrollArea>
#include <QSpinBox>
#include <QStackedWidget>
#include <QTabWidget>

namespace ui {
namespace {

constexpr int playbackFormat = 3;

QFormLayout* makeForm()
{
    auto* form = new QFormLayout(new QWidget);
    form->setHorizontalSpacing(12);
    form->setVerticalSpacing(6);
    return form;
}

} // namespace

ExportDialog::ExportDialog(PictureSubject subject, QWidget* parent)
    : QDialog(parent),
      m_subject(std::move(subject)),
      m_preview(makeLabel()),
      m_sizeNote(makeLabel({}, "small")),
      m_outcome(makeLabel({}, "small")),
      m_command(new QLineEdit)
{
    setWindowTitle("Export a picture");
    m_preview->setObjectName("preview");
    m_preview->setAccessibleName("Preview");
    m_preview->setAlignment(Qt::AlignCenter);
    m_preview->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_command->setObjectName("command");
    m_command->setAccessibleName("The command that makes this picture");
    m_command->setProperty("role", "code");
    m_command->setReadOnly(true);
    m_command->setPlaceholderText(
        "For runs that are in files, this shows the command that draws the picture.");

    auto* tabs = new QTabWidget;
    tabs->setFixedWidth(310);
    tabs->addTab(makePictureTab(), "Picture");
    tabs->addTab(makeScrollArea(makeTextTab()), "Text");
    tabs->addTab(makeRowsTab(), "Rows");
    showLayout(m_subject.figure.options);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->addButton("&Save…", QDialogButtonBox::AcceptRole)->setObjectName("save");
    for (const auto& [text, name, result] : {std::tuple("&Copy to clipboard", "copy", Copy),
                                             {"&Keep in the workbook", "keep-figure", Keep}}) {
        QPushButton* button = buttons->addButton(text, QDialogButtonBox::ActionRole);
        button->setObjectName(name);
        connect(button, &QPushButton::clicked, this, [this, chosen = result] { done(chosen); });
    }
    auto* grid = new QGridLayout(this);
    grid->addWidget(tabs, 0, 0, 2, 1);
    grid->addWidget(m_preview, 0, 1);
    grid->addWidget(m_command, 1, 1);
    grid->addWidget(m_sizeNote, 2, 0);
    auto* foot = new QHBoxLayout;
    m_outcome->setObjectName("export-outcome");
    foot->addWidget(m_outcome, 1);
    foot->addWidget(buttons);
    grid->addLayout(foot, 2, 1);
    grid->setColumnStretch(1, 1);
    grid->setRowStretch(0, 1);
    grid->setHorizontalSpacing(16);
    resize(QSize(1180, 640).boundedTo(screen()->availableSize() - QSize(20, 60)));

    connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::saveAsked);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(&m_job, &Job::failed, this,
            [this](core::Fault, const QString& message) { m_preview->setText(message); });
    m_isBuilt = true;
}

template <typename Field>
Field* ExportDialog::addField(QFormLayout& form, const QString& label)
{
    auto* field = new Field;
    form.addRow(label, field);
    field->setAccessibleName(QString(label).remove('&'));
    field->setObjectName(field->accessibleName().toLower().replace(' ', '-'));
    if constexpr (std::is_same_v<Field, QComboBox>) {
        field->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        connect(field, &QComboBox::currentIndexChanged, this, &ExportDialog::updatePreview);
    } else if constexpr (std::is_same_v<Field, QSpinBox>) {
        field->setKeyboardTracking(false);
        connect(field, &QSpinBox::valueChanged, this, &ExportDialog::updatePreview);
    } else {
        field->setMaxLength(300);
        connect(field, &QLineEdit::textChanged, this, &ExportDialog::updatePreview);
    }
    return field;
}

QCheckBox* ExportDialog::addSwitch(QFormLayout& form, const QString& text, const QString& name,
                                   bool isOn)
{
    auto* box = new QCheckBox(text);
    form.addRow(box);
    box->setObjectName(name);
    box->setChecked(isOn);
    connect(box, &QCheckBox::toggled, this, &ExportDialog::updatePreview);
    return box;
}

QWidget* ExportDialog::makePictureTab()
{
    const PictureOptions& from = m_subject.figure.options;
    const bool isOne = from.panels.empty();
    QFormLayout* form = makeForm();
    m_format = addField<QComboBox>(*form, "&Format");
    m_format->addItems({"PNG", "SVG", "PDF"});
    m_format->addItems(QStringList(isOne ? 1 : 0, "PDF, a page for each step"));
    m_format->setCurrentIndex(from.isPlayback && isOne ? playbackFormat : 0);
    m_part = addField<QComboBox>(*form, "&Time");
    for (const auto& [name, span] : m_subject.times)
        m_part->addItem(name);
    const auto shown =
        std::ranges::find(m_subject.times, from.range, &std::pair<QString, core::Span>::second);
    m_part->setCurrentIndex(
        shown == m_subject.times.end() ? 0 : static_cast<int>(shown - m_subject.times.begin()));

    auto* preset = addField<QComboBox>(*form, "&Preset");
    preset->addItems({"A page", "A slide", "A paper's column"});
    for (const Preset known : {Preset::Slide, Preset::Column}) {
        PictureOptions usual;
        usual.use(known);
        if (std::tie(usual.width, usual.height, usual.typeSize) ==
            std::tie(from.width, from.height, from.typeSize))
            preset->setCurrentIndex(static_cast<int>(known) + 1);
    }
    connect(preset, &QComboBox::activated, this, [this](int index) {
        PictureOptions chosen;
        if (index > 0)
            chosen.use(static_cast<Preset>(index - 1));
        showLayout(chosen);
    });
    m_style = addField<QComboBox>(*form, "St&yle");
    m_style->addItems({"Light", "Dark", "Greyscale, for print"});
    m_width = addField<QSpinBox>(*form, "&Width");
    m_height = addField<QSpinBox>(*form, "&Height");
    for (QSpinBox* box : {m_width, m_height}) {
        box->setRange(box == m_height ? 0 : smallestPicture, largestPicture);
        box->setSingleStep(smallestPicture);
        box->setSuffix(" px");
    }
    m_height->setSpecialValueText("To fit the rows");
    m_typeSize = addField<QSpinBox>(*form, "Type si&ze");
    m_typeSize->setRange(smallestType, largestType);
    m_typeSize->setSingleStep(20);
    m_typeSize->setSuffix("%");

    const bool hasBaseline = isOne && m_subject.chart->baseline.trace;
    m_baseline =
        addSwitch(*form, "Show the &baseline", "with-baseline", hasBaseline && from.withBaseline);
    m_baseline->setEnabled(hasBaseline);
    m_path = addSwitch(*form, "Fade all but the c&ritical path", "with-path", from.showsPath);
    m_wait = addSwitch(*form, "Show why the selected b&ar waited", "with-wait",
                       from.explained != core::none);
    m_wait->setEnabled(m_wait->isChecked());
    m_blank = addSwitch(*form, "B&lank, with a grid to draw on", "blank", from.look.isBlank);
    return form->parentWidget();
}

QWidget* ExportDialog::makeTextTab()
{
    const PictureOptions& from = m_subject.figure.options;
    QFormLayout* form = makeForm();
    m_title = addField<QLineEdit>(*form, "Title");
    m_caption = addField<QLineEdit>(*form, "Settings");
    for (const auto& [field, text] : {std::pair(m_title, from.title), {m_caption, from.caption}}) {
        field->setText(qt(text));
        field->setPlaceholderText("As the run gives it");
    }
    for (const core::Panel& panel : from.panels)
        m_names.emplace_back(addField<QLineEdit>(*form, QString("Run %1").arg(m_names.size() + 1)))
            ->setText(qt(panel.name));
    for (const std::string_view name : picturePartNames.names)
        m_parts[picturePartNames.find(name).value_or(PicturePart::Title)] =
            addSwitch(*form, "Show the " + qt(name), "show-" + qt(name), true);
    return form->parentWidget();
}

QWidget* ExportDialog::makeRowsTab()
{
    const PictureOptions& from = m_subject.figure.options;
    QFormLayout* form = makeForm();
    auto* runs = addField<QComboBox>(*form, "Run");
    auto* pickers = new QStackedWidget;
    form->addRow(pickers);
    form->setRowVisible(runs, !from.panels.empty());
    for (const core::Panel& panel : from.panels.empty()
                                        ? std::vector{core::Panel{m_subject.chart, "", from.look}}
                                        : from.panels) {
        runs->addItem(qt(panel.name));
        pickers->addWidget(m_rows.emplace_back(new RowPicker(panel.chart, panel.look)));
        connect(m_rows.back(), &RowPicker::changed, this, &ExportDialog::updatePreview);
    }
    connect(runs, &QComboBox::currentIndexChanged, pickers, &QStackedWidget::setCurrentIndex);
    return form->parentWidget();
}

/// Sets the controls that a preset does.
void ExportDialog::showLayout(const PictureOptions& from)
{
    m_style->setCurrentIndex(static_cast<int>(from.style()));
    m_width->setValue(from.width);
    m_height->setValue(from.height);
    m_typeSize->setValue(from.typeSize);
    for (const auto& [part, box] : m_parts)
        box->setChecked(!from.hidden.contains(part));
}

PictureOptions ExportDialog::options() const
{
    PictureOptions chosen = m_subject.figure.options;
    chosen.withBaseline = m_baseline->isChecked();
    const auto part = static_cast<std::size_t>(m_part->currentIndex());
    chosen.range = part == 0 && chosen.panels.empty() && !chosen.withBaseline
                       ? m_subject.chart->workAlone
                       : m_subject.times[part].second;
    if (chosen.panels.empty())
        chosen.look = m_rows.front()->look();
    for (std::size_t i = 0; i < chosen.panels.size(); ++i) {
        chosen.panels[i].look = m_rows[i]->look();
        chosen.panels[i].name =
            m_names[i]->text().isEmpty() ? chosen.panels[i].name : m_names[i]->text().toStdString();
    }
    chosen.look.isBlank = m_blank->isChecked();
    chosen.setStyle(static_cast<PictureStyle>(m_style->currentIndex()));
    chosen.width = m_width->value();
    chosen.height = m_height->value() == 0 ? 0 : std::max(m_height->value(), smallestPicture);
    chosen.typeSize = m_typeSize->value();
    chosen.title = m_title->text().toStdString();
    chosen.caption = m_caption->text().toStdString();
    chosen.hidden.clear();
    for (const auto& [hidden, box] : m_parts) {
        if (!box->isChecked())
            chosen.hidden.insert(hidden);
    }
    chosen.explained = m_wait->isChecked() ? chosen.explained : core::none;
    chosen.showsPath = m_path->isChecked();
    chosen.isPlayback = m_format->currentIndex() == playbackFormat;
    return chosen;
}

QString ExportDialog::suffix() const
{
    return m_format->currentText().left(3).toLower();
}

void ExportDialog::say(const QString& outcome)
{
    m_outcome->setText(outcome);
}

void ExportDialog::resizeEvent(QResizeEvent*)
{
    updatePreview();
}

void ExportDialog::updatePreview()
{
    if (!m_isBuilt)
        return;
    const KeptFigure figure{m_subject.figure.sources, options()};
    std::vector charts(std::max<std::size_t>(figure.options.panels.size(), 1), m_subject.chart);
    std::ranges::transform(figure.options.panels, charts.begin(), &core::Panel::chart);
    const bool isInFiles = std::ranges::count(figure.sources, QString(), &FigureSource::file) == 0;
    m_command->setText(isInFiles ? figureCommand(figure, charts, "figure." + suffix()) : "");
    m_command->setCursorPosition(0);

    const qreal ratio = devicePixelRatioF();
    m_job.start([this, ratio, chosen = figure.options,
                 room = m_preview->size() * ratio](const core::Progress&) -> Job::Finish {
        const Picture picture(*m_subject.chart, chosen);
        QImage image = picture.image(room);
        image.setDevicePixelRatio(ratio);
        return [this, image, size = picture.size()] {
            m_preview->setPixmap(QPixmap::fromImage(image));
            m_sizeNote->setText(QString("%1 × %2 pixels").arg(size.width()).arg(size.height()));
        };
    });
}

} // namespace ui
