gpuprobe_module(report SOURCES file.cpp text.cpp USES fmt::fmt-header-only nlohmann_json::nlohmann_json)
