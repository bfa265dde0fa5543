gpuprobe_module(render
  SOURCES
    csv.cpp formats.cpp json.cpp parse_checks.cpp prometheus.cpp words.cpp
    table.cpp peaks_table.cpp prediction_table.cpp race_table.cpp report_table.cpp verdict_table.cpp
    page/chart.cpp page/figures.cpp page/fleet_page.cpp page/markup.cpp page/report_page.cpp
    page/roofline.cpp page/scale.cpp page/topology.cpp page/trend_page.cpp
  USES fmt::fmt-header-only nlohmann_json::nlohmann_json)
