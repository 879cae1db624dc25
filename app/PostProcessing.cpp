#include "app/PostProcessing.h"

#include "app/Installation.h"
#include "app/SourceLines.h"
#include "core/records/Injection.h"
#include "core/records/Json.h"
#include "core/records/RecordWriter.h"
#include "ui/ProfileFiles.h"

#include <QProcess>
#include <nlohmann/json.hpp>

namespace app {
namespace {

/// The words after the first of each line that starts with it. The last holds the rest of the line.
std::vector<QByteArrayList> linesOf(const QByteArrayList& status, const char* word, qsizetype count)
{
    std::vector<QByteArrayList> found;
    for (const QByteArray& line : status) {
        const QByteArrayList words = line.split(' ');
        if (words.size() > count && words.first() == word)
            found.push_back(words.mid(1, count - 1) << words.mid(count).join(' '));
    }
    return found;
}

/// A GPU that is busy or gone gives no rates, and the trace does without them.
core::Rates measureLinkOf(const QByteArray& identity)
{
    constexpr int patienceMs = 5000;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("CUDA_VISIBLE_DEVICES", "GPU-" + QString::fromLatin1(identity));
    QProcess worker;
    worker.setProcessEnvironment(environment);
    worker.start(workerProgram(), {core::measureLinkArgument});
    // It is killed once it has answered, since the driver takes long to let a process go.
    while (!worker.canReadLine() && worker.waitForReadyRead(patienceMs)) {
    }
    const QByteArrayList words = worker.readLine().trimmed().split(' ');
    worker.kill();
    worker.waitForFinished();
    return {.upload = words.value(0).toDouble(),
            .download = words.value(1).toDouble(),
            .bothWays = words.value(2).toDouble()};
}

} // namespace

std::string placeRecords(const QByteArrayList& status)
{
    std::map<std::int64_t, std::vector<Frame>> stacks;
    for (const QByteArrayList& words : linesOf(status, core::injection::frame, 3))
        stacks[words[0].toLongLong()].push_back({words[2].toStdString(), words[1].toULongLong()});
    SourceLines lines;
    core::Trace found;
    for (const auto& [key, stack] : stacks) {
        if (const std::optional<core::Place> place = lines.placeOf(stack))
            found.places[key] = *place;
    }
    std::string text;
    writeRecords(found, [&](std::string_view line) { text += line; });
    return text;
}

std::string linkRecord(const QByteArrayList& status, bool mayMeasure)
{
    const std::vector<QByteArrayList> gpus = linesOf(status, core::injection::copied, 2);
    if (gpus.empty())
        return {};
    core::Device device{.name = gpus.front()[1].toStdString()};
    device.rates = ui::cachedLink(device.name);
    if (device.rates.upload <= 0 && mayMeasure) {
        device.rates = measureLinkOf(gpus.front()[0]);
        ui::cacheLink(device);
    }
    return device.rates.upload > 0 ? core::recordLine("link", toJson(device)) : "";
}

} // namespace app
