/// @file
/// A profile that is measured once and then read from a file.
#pragma once

#include <gpuprobe/export.h>

#include <gpuprobe/profile.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <string>

namespace gpuprobe {

/// The report in a file if it still holds for the session's card, and otherwise a new profile,
/// which then takes the file's place, whole or not at all.
///
/// A report holds if its card, power limit, peak clocks, ECC mode, driver and library version are
/// the present ones, and its mode is at least the one asked for. A file that is cut off counts as
/// absent. A profile that was cut short or disturbed is returned but not kept. One that is only
/// unsteady (`unstable`, `clock_moved` or `throttled`), or that has no flag but was taken while
/// another process had the card open, holds for an hour. One that is both counts as disturbed.
///
/// Figures in the file that were not measured again stay, if the settings and the software are the
/// same. Otherwise the old file is kept as `.FILE.old`.
///
/// Callers that share a file take turns, through a lock on `path + ".lock"`, so that one measures
/// and the others read. None waits longer than 30 seconds, or than ProfileOptions::time_budget.
/// @param session The card.
/// @param path One file for each card. Its folders are created.
/// @param options What to measure, if need be.
/// @throws Error as profile() does, or with `io`, before measuring, if the file cannot be written,
/// is another card's, or holds anything but a profile. A write that fails later is noted in
/// Report::errors.
GPUPROBE_API Report load_or_profile(Session& session, const std::string& path,
                                    const ProfileOptions& options = {});

}  // namespace gpuprobe
