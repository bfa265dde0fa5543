gpuprobe_module(report
  SOURCES
    encoding.cpp file.cpp finite.cpp text.cpp words.cpp
    json_decode.cpp json_document.cpp json_encode.cpp json_writer.cpp reader.cpp
    csv.cpp prometheus.cpp table.cpp
  USES fmt::fmt-header-only nlohmann_json::nlohmann_json)
