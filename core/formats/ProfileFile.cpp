#include "core/formats/ProfileFile.h"

#include "core/input/Fields.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace core {
namespace {

constexpr const char* profileFormat = "streamscope-profile";

constexpr std::array<std::pair<const char*, Curve Link::*>, 7> curveFields{
    {{"upload", &Link::upload},
     {"download", &Link::download},
     {"pageable_upload", &Link::pageableUpload},
     {"pageable_download", &Link::pageableDownload},
     {"both_ways", &Link::bothWays},
     {"staging_in", &Link::stagingIn},
     {"staging_out", &Link::stagingOut}}};
constexpr std::array<Fitted<Link>, 2> sharingFields{
    {{"upload_beside_download", &Link::uploadBeside},
     {"download_beside_upload", &Link::downloadBeside}}};

struct HardwareField {
    const char* key;
    std::int64_t Hardware::* member;
    std::int64_t least;
    std::int64_t most;
};
constexpr std::array<HardwareField, 5> hardwareFields{
    {{"copy_engines", &Hardware::copyEngines, 0, 2},
     {"multiprocessors", &Hardware::multiprocessors, 1, mostMultiprocessors},
     {"threads_per_multiprocessor", &Hardware::threadsPerMultiprocessor, 32, 65'536},
     {"concurrent_kernels", &Hardware::concurrentKernels, 1, 128},
     {"queues", &Hardware::queues, 1, mostQueues}}};

template <typename Owner, std::size_t Count>
Json fittedJson(const Owner& owner, const std::array<Fitted<Owner>, Count>& fields)
{
    Json json;
    for (const auto& [key, member] : fields)
        json[key] = owner.*member;
    return json;
}

/// The bounds keep every predicted time far inside 64 bits.
double realWithin(const Fields& fields, const char* key, double least, double most)
{
    const double value = fields.real(key);
    if (!fields.has(key) || value < least || value > most)
        refuse(fmt::format("'{}' must be a number from {:g} to {:g}", key, least, most));
    return value;
}

template <typename Owner, std::size_t Count>
void readFitted(const Fields& from, Owner& owner, const std::array<Fitted<Owner>, Count>& fields,
                double least, double most)
{
    for (const auto& [key, member] : fields)
        owner.*member = realWithin(from, key, least, most);
}

Curve curveFrom(const Fields& link, const char* key)
{
    Curve curve;
    for (const Fields& point : link.objects(key)) {
        const double bytes = realWithin(point, "bytes", 1, 1e12);
        if (!curve.points.empty() && bytes <= curve.points.back().bytes)
            refuse(fmt::format("the points of '{}' must rise in size", key));
        curve.points.push_back({bytes, realWithin(point, "ns", 1, 1e12)});
    }
    if (curve.points.empty() || curve.topSpeed() < 1e-3 || curve.peakSpeed() > 1e5)
        refuse(fmt::format("'{}' must be a list of points that ends between 1 MB/s and 100 TB/s",
                           key));
    return curve;
}

Device ratedDevice(const Fields& fields)
{
    for (const char* key : {"upload_bytes_per_ns", "download_bytes_per_ns", "gpu_steps_per_ns",
                            "thread_steps_per_ns"})
        realWithin(fields.object("rates"), key, 1e-4, 1e9);
    fields.integer("multiprocessors", 1, mostMultiprocessors);
    fields.integer("threads_per_multiprocessor", 32, 65'536);
    return deviceFrom(fields);
}

Profile readProfile(const Fields& fields, Device (*readDevice)(const Fields&))
{
    if (fields.text("format") != profileFormat)
        refuse("it is not a Streamscope profile");
    if (const std::string_view version = fields.text("version"); !version.starts_with("1."))
        refuse(fmt::format("it has format version '{}', and this release reads version 1",
                           printable(version, 20)));
    Profile profile{.basis = fields.named("basis", basisNames),
                    .note = printable(fields.text("note"), 600),
                    .assumed = fields.texts("assumed"),
                    .device = readDevice(fields.object("device"))};
    if (fields.has("unedited_device"))
        profile.unedited = readDevice(fields.object("unedited_device"));

    const Fields hardware = fields.object("hardware");
    for (const HardwareField& field : hardwareFields) {
        hardware.integer(field.key, field.least, field.most);
        profile.hardware.*field.member = hardware.required(field.key);
    }
    const auto queueing = queueingNames.find(hardware.text("queueing"));
    if (!queueing)
        refuse("'queueing' must be hyper-q or in-order");
    profile.hardware.queueing = *queueing;
    profile.hardware.isIdeal = hardware.flag("ideal").value_or(false);
    readFitted(fields.object("link"), profile.link, sharingFields, 0.01, 1);
    for (const auto& [key, member] : curveFields)
        profile.link.*member = curveFrom(fields.object("link"), key);
    const Fields kernels = fields.object("kernels");
    for (const std::string_view name : kernels.keys())
        readFitted(kernels.object(name), profile.kernels[printable(name)], kernelRateFields, 1e-30,
                   1e9);
    for (const Fields& pair : fields.objects("pairs"))
        profile.pairs.emplace_back(printable(pair.text("pair"), 40),
                                   realWithin(pair, "gain", 0, 1000));
    // A cost that the file lacks keeps its typical value, so later releases can add costs.
    for (const auto& [name, costs] :
         {std::pair("traced", &profile.traced), {"untraced", &profile.untraced}}) {
        const Fields given = fields.object(name);
        if (given.keys().empty())
            refuse(fmt::format("'{}' must list the costs", name));
        for (const auto& [key, member] : costFields)
            costs->*member = given.has(key) ? realWithin(given, key, 0, 1e9) : costs->*member;
    }
    return profile;
}

} // namespace

Json toJson(const Profile& profile)
{
    Json json{{"format", profileFormat},
              {"version", "1.0"},
              {"basis", basisNames[profile.basis]},
              {"note", profile.note},
              {"assumed", profile.assumed}};
    for (const HardwareField& field : hardwareFields)
        json["hardware"][field.key] = profile.hardware.*field.member;
    json["hardware"]["queueing"] = queueingNames[profile.hardware.queueing];
    if (profile.hardware.isIdeal)
        json["hardware"]["ideal"] = true;
    json["link"] = fittedJson(profile.link, sharingFields);
    for (const auto& [key, member] : curveFields) {
        for (const Curve::Point& point : (profile.link.*member).points)
            json["link"][key].push_back({{"bytes", point.bytes}, {"ns", point.nanos}});
    }
    for (const auto& [name, rate] : profile.kernels)
        json["kernels"][name] = fittedJson(rate, kernelRateFields);
    for (const auto& [pair, gain] : profile.pairs)
        json["pairs"].push_back({{"pair", pair}, {"gain", gain}});
    json["traced"] = fittedJson(profile.traced, costFields);
    json["untraced"] = fittedJson(profile.untraced, costFields);
    json["device"] = toJson(profile.device);
    if (profile.unedited)
        json["unedited_device"] = toJson(*profile.unedited);
    return json;
}

Profile profileFrom(const Fields& fields)
{
    return readProfile(fields, ratedDevice);
}

Profile modelFrom(const Fields& fields)
{
    const bool isRated = !fields.object("kernels").keys().empty();
    return readProfile(fields, isRated ? ratedDevice : deviceFrom);
}

std::string profileText(const Profile& profile)
{
    return jsonText(toJson(profile), 1) + '\n';
}

Profile parseProfile(std::string_view text)
{
    LineParser parser;
    const std::optional<Fields> fields = parser.parse(text);
    if (!fields)
        refuse("it is not one whole JSON object");
    return profileFrom(*fields);
}

} // namespace core
