gpuprobe_module(report
  SOURCES
    encoding.cpp file.cpp finite.cpp text.cpp words.cpp
    json_decode.cpp json_document.cpp json_encode.cpp json_writer.cpp reader.cpp
    csv.cpp prometheus.cpp table.cpp
    page/chart.cpp page/figures.cpp page/fleet_page.cpp page/markup.cpp page/report_page.cpp
    page/scale.cpp
  USES fmt::fmt-header-only nlohmann_json::nlohmann_json)
