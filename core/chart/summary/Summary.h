#pragma once

// What a trace says at a glance. The window, the pictures and the report all word it from here.

#include "core/chart/summary/Comparison.h"

namespace core {

inline constexpr EnumNames<Origin, 3> originLabels{{"Measured", "Predicted", "Imported"}};

// The warnings that open so say what is wrong with the program, and not with its trace.
inline constexpr const char* raceOpening = "A race: ";
inline constexpr const char* wrongOpening = "The result is wrong. ";

enum class Tone { Plain, Good, Bad };

struct Figure {
    std::string value;   ///< "9.06 ms"
    std::string caption; ///< "GPU time"
    Tone tone = Tone::Plain;
};

struct Summary {
    std::string title;
    std::string gpu;
    std::string origin;   ///< "Measured"
    std::string settings; ///< a built-in workload's, or a what-if's edits; else empty
    std::string assumes;  ///< what a what-if takes for granted
    std::string spread;   ///< "median of 5, 2.11 ms to 2.15 ms"
    Nanos gpuTime = 0;
    Nanos baselineTime = 0; ///< 0 if there is nothing fair to compare with
    double overlapShare = 0;
    std::optional<double> speedUp;
    bool wrongResult = false;
    std::vector<Figure> headline;
    std::string changes;            ///< from a baseline that the user chose: settings, then figures
    std::vector<std::string> notes; ///< how the figures were taken
    std::vector<std::string> warnings; ///< why they may mislead
};

/// The activities are of the part called `partName`, or with no name of the whole trace.
Summary summarise(const Trace& trace, const std::vector<Activity>& activities,
                  const std::optional<Comparison>& chosen = {}, const std::string& partName = {});

/// Adds how the phases compare, and the steps of this one. `phase` may be `none`.
void addPhases(Summary& summary, const Trace& trace, const Phases& phases, Index phase);
/// Adds to the changes how far a predicted GPU time is from the summary's.
void addPredictionError(Summary& summary, Nanos predicted);

} // namespace core
