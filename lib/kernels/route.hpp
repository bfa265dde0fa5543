#pragma once

namespace gpuprobe::kernels {

// Which caches may serve a global load.
enum class Route { through_l1, past_l1 };

}  // namespace gpuprobe::kernels
