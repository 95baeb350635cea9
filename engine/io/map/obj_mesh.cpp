#include "navforge/engine/io/map/obj_mesh.hpp"

#include <tiny_obj_loader.h>
#include <sstream>

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/core/base/text_file.hpp"

namespace navforge::io {
namespace {

// The library takes any word for a number, and would open the files of materials. So it gets only checked
// lines.
std::string vertices_and_faces(TextFile& file) {
  std::string kept;
  while (const std::optional<std::string_view> line = file.next_line()) {
    std::istringstream words{std::string(line->substr(0, line->find('#')))};
    std::string kind;
    words >> kind;
    if (kind != "v" && kind != "f") continue;
    kept += kind;
    int count = 0;
    for (std::string word; words >> word; ++count) {
      if (kind == "f") word = word.substr(0, word.find('/'));
      const std::optional<double> value = parse_number(word);
      if (!value || std::abs(*value) > 1e9 || (kind == "f" && (*value == 0 || *value != std::round(*value))))
        throw file.error(
            fmt::format("{} is not {}", excerpt(word), kind == "f" ? "a vertex's number" : "a coordinate"));
      kept += fmt::format(" {}", *value);
    }
    if (count < 3 || count > 255)
      throw file.error(kind == "f" ? "a face must have from 3 to 255 corners"
                                   : "a vertex must have x, y and z");
    kept += '\n';
  }
  return kept;
}

}  // namespace

bool is_obj_file(const std::filesystem::path& path) {
  const std::string name = lower_case(path.filename().string());
  return name.ends_with(".obj") || name.ends_with(".obj.gz");
}

std::vector<std::array<Eigen::Vector3d, 3>> read_obj_mesh(const std::filesystem::path& path) {
  TextFile file(path);
  tinyobj::ObjReader reader;
  if (!reader.ParseFromString(vertices_and_faces(file), "") || !reader.Warning().empty()) {
    throw InputError("{} has a face whose corner is not among its vertices: {}", file.name(),
                     excerpt(trim(reader.Error() + reader.Warning())));
  }
  const std::vector<double>& coordinates = reader.GetAttrib().vertices;
  std::vector<std::array<Eigen::Vector3d, 3>> triangles;
  for (const tinyobj::shape_t& shape : reader.GetShapes()) {
    for (size_t corner = 0; const tinyobj::index_t& index : shape.mesh.indices) {
      if (index.vertex_index < 0 || index.vertex_index >= std::ssize(coordinates) / 3)
        throw InputError("{} has a face whose corner is not among its vertices", file.name());
      if (corner % 3 == 0) triangles.emplace_back();
      triangles.back()[corner++ % 3] =
          Eigen::Vector3d(&coordinates[3 * static_cast<size_t>(index.vertex_index)]);
    }
  }
  if (triangles.empty()) throw InputError("{} has no faces, which are lines that start with f", file.name());
  return triangles;
}

}  // namespace navforge::io
