#pragma once

#include <Eigen/Core>
#include <array>
#include <filesystem>
#include <vector>

namespace navforge::io {

/// By the name's ending, gzipped or not.
bool is_obj_file(const std::filesystem::path& path);

/// The faces of a Wavefront OBJ file, as triangles in its own coordinates. Throws InputError.
std::vector<std::array<Eigen::Vector3d, 3>> read_obj_mesh(const std::filesystem::path& path);

}  // namespace navforge::io
