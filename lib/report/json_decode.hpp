// A report from parsed JSON.
#pragma once

#include <gpuprobe/report.hpp>
#include <string>

#include "report/json_document.hpp"

namespace gpuprobe::json {

// Whether the node is an object that names our format, whole or not.
bool claims_to_be_report(const Document& document, const Node& node);

// Throws Error(invalid_report) with the key and the cause, for the caller to add the source.
Report decode(const Document& document, const Node& report);

}  // namespace gpuprobe::json
