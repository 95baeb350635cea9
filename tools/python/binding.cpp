// navforge._core: the public C++ interface, call for call. The Python package adds types and defaults.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <cstring>
#include <functional>
#include <navforge/navforge.hpp>

namespace {

namespace nb = nanobind;
using namespace navforge::api;
using Texts = std::vector<std::string>;
using Paths = std::vector<std::filesystem::path>;
using Bytes = nb::ndarray<nb::numpy, uint8_t, nb::ndim<1>>;

constexpr nb::call_guard<nb::gil_scoped_release> kNoGil;

// Lets Ctrl-C through. It seldom takes the GIL, for which a busy Python thread makes it wait 5 ms.
Poll signal_check() {
  using Clock = std::chrono::steady_clock;
  return [last = Clock::now()]() mutable {
    if (Clock::now() - last < std::chrono::milliseconds(100)) return;
    last = Clock::now();
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
}

// Makes a function of `Arguments` that calls `function` with them, and with a signal check as its Poll.
template <class... Arguments, class Function>
auto interruptible(Function function) {
  return [function](const Arguments&... arguments) {
    return std::invoke(function, arguments..., signal_check());
  };
}

nb::capsule capsule_of(const std::shared_ptr<void>& owner) {
  using Owner = std::shared_ptr<void>;
  return {new Owner(owner), [](void* held) noexcept { delete static_cast<Owner*>(held); }};
}

// For DLPack. `kind` is NumPy's letter.
nb::ndarray<nb::array_api> tensor_of(const Samples& block, const std::vector<size_t>& shape, char kind,
                                     int item_bytes) {
  using Code = nb::dlpack::dtype_code;
  const Code code = kind == 'i'   ? Code::Int
                    : kind == 'u' ? Code::UInt
                    : kind == 'f' ? Code::Float
                                  : Code::Complex;
  return {block.bytes.data(),
          shape.size(),
          shape.data(),
          capsule_of(block.owner),
          nullptr,
          {static_cast<uint8_t>(code), static_cast<uint8_t>(8 * item_bytes), 1},
          nb::device::cuda::value,
          block.gpu};
}

// Another library's tensor on a GPU, which stays alive as long as this does.
struct ForeignTensor {
  nb::ndarray<nb::c_contig> array;

  // In the words of __cuda_array_interface__.
  nb::dict interface() const {
    constexpr std::string_view kKindByCode = "iuf??c";
    const char kind = array.dtype().code < kKindByCode.size() ? kKindByCode[array.dtype().code] : '?';
    nb::dict described;
    described["shape"] = std::vector<int64_t>(array.shape_ptr(), array.shape_ptr() + array.ndim());
    described["typestr"] = "<" + std::string(1, kind) + std::to_string(array.itemsize());
    described["data"] = nb::make_tuple(reinterpret_cast<uintptr_t>(array.data()), false);
    return described;
  }
};

void samples_into(const Scenario& scenario, const Texts& channels, uintptr_t address, size_t bytes,
                  const RunOptions& options) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): both array interfaces give a number
  scenario.samples_into(channels, {reinterpret_cast<std::byte*>(address), bytes}, options, signal_check());
}

// The array shares the block's memory, and keeps it.
template <class Block>
Bytes bytes_of(const Block& block) {
  static uint8_t nothing;
  return Bytes(block.bytes.empty() ? static_cast<void*>(&nothing) : block.bytes.data(), {block.bytes.size()},
               capsule_of(block.owner));
}

// The argument of numpy.dtype.
nb::dict dtype_of(const Table& table) {
  constexpr const char* kCodes[] = {"?", "i4", "i8", "f4", "f8"};
  nb::list names, formats, offsets;
  for (const Field& field : table.fields) {
    names.append(field.name);
    offsets.append(field.offset);
    if (field.type == Type::kText) {
      formats.append("S" + std::to_string(field.shape[0]));
    } else {
      formats.append(nb::make_tuple(kCodes[static_cast<int>(field.type)], nb::tuple(nb::cast(field.shape))));
    }
  }
  nb::dict dtype;
  dtype["names"] = names;
  dtype["formats"] = formats;
  dtype["offsets"] = offsets;
  dtype["itemsize"] = table.row_bytes;
  return dtype;
}

// A message may quote a file's name or text, which need not be UTF-8.
template <class Error>
void add_error(nb::module_& module, const std::string& name, const char* doc, PyObject* base) {
  PyObject* type = PyErr_NewExceptionWithDoc(("navforge." + name).c_str(), doc, base, nullptr);
  module.attr(name.c_str()) = nb::handle(type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* python_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          const nb::object text =
              nb::steal(PyUnicode_DecodeUTF8(error.what(), std::strlen(error.what()), "replace"));
          PyErr_SetObject(static_cast<PyObject*>(python_type), text.ptr());
        }
      },
      type);
}

template <class Block>
void add_blocks(nb::module_& module, const char* name) {
  nb::class_<Blocks<Block>>(module, name)
      .def("next", [](const Blocks<Block>& blocks) { return blocks(signal_check()); }, kNoGil);
}

void add_values(nb::module_& module) {
  nb::class_<Samples>(module, "Samples")
      .def("bytes", bytes_of<Samples>)
      .def("tensor", tensor_of)
      .def("address", [](const Samples& of) { return reinterpret_cast<uintptr_t>(of.bytes.data()); })
      .def("size", [](const Samples& of) { return of.bytes.size(); })
      .def_ro("gpu", &Samples::gpu);
  nb::class_<SensorErrors>(module, "SensorErrors")
      .def_ro("sensor", &SensorErrors::sensor)
      .def_ro("t_ns", &SensorErrors::t_ns)
      .def("values", [](const SensorErrors& of) {
        return Samples{0, std::as_writable_bytes(of.values), of.owner, of.gpu};
      });
  nb::class_<ForeignTensor>(module, "ForeignTensor")
      .def(nb::init<nb::ndarray<nb::c_contig>>(), nb::arg().noconvert())
      .def("interface", &ForeignTensor::interface);
  nb::class_<Table>(module, "Table").def("bytes", bytes_of<Table>).def("dtype", dtype_of);
  add_blocks<Samples>(module, "SampleBlocks");
  add_blocks<Table>(module, "RecordBlocks");
  nb::class_<Channel>(module, "Channel")
      .def(nb::init<std::string, std::string, double, double, double, Texts>())
      .def("values", [](const Channel& of) {
        return nb::make_tuple(of.name, of.format, of.sample_rate_hz, of.lo_hz, of.bandwidth_hz, of.signals);
      });
  nb::class_<RunOptions>(module, "RunOptions")
      .def(nb::init<double, std::optional<double>, std::string, int, bool, std::string>(), nb::arg(),
           nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
  nb::class_<ReceiveOptions>(module, "ReceiveOptions")
      .def(nb::init<Texts, double, double, Texts, Texts, Paths, double, double, double, std::string, bool,
                    bool, bool, std::string, std::vector<std::array<double, 3>>, std::string,
                    std::filesystem::path, bool, bool, bool, std::string, std::filesystem::path>());
  nb::class_<FuseOptions>(module, "FuseOptions")
      .def(nb::init<std::string, bool, bool, std::vector<std::pair<double, double>>, Texts, double>());
  nb::class_<ResultFile>(module, "ResultFile")
      .def(nb::init<std::filesystem::path, std::string, std::string, double, std::optional<double>, bool,
                    bool, bool>(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
  nb::class_<ScoreOptions>(module, "ScoreOptions")
      .def(nb::init<std::vector<ResultFile>, std::string, std::optional<double>, std::optional<double>,
                    std::vector<std::filesystem::path>>(),
           nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg());
  nb::class_<Reception>(module, "Reception")
      .def_ro("acquisitions", &Reception::acquisitions)
      .def_ro("fixes", &Reception::fixes);
  nb::class_<Pose>(module, "Pose").def("values", [](const Pose& of) {
    return nb::make_tuple(of.x_m, of.y_m, of.yaw_deg);
  });
}

void add_scenario(nb::module_& module) {
  nb::class_<Scenario>(module, "Scenario")
      .def_static("load", &Scenario::load, kNoGil)
      .def_static("parse", &Scenario::parse, kNoGil)
      .def("json", &Scenario::json)
      .def("duration_s", &Scenario::duration_s)
      .def("channels", &Scenario::channels)
      .def("sensors", &Scenario::sensors)
      .def("samples", interruptible<Scenario, Texts, RunOptions>(&Scenario::array_samples), kNoGil)
      .def("sample_bytes", &Scenario::sample_bytes)
      .def("samples_into", samples_into, kNoGil)
      .def("monte_carlo", interruptible<Scenario, int64_t, RunOptions>(&Scenario::monte_carlo), kNoGil)
      .def("records", interruptible<Scenario, std::string_view, RunOptions>(&Scenario::records), kNoGil)
      .def("sample_blocks", &Scenario::array_blocks, kNoGil)
      .def("record_blocks", &Scenario::record_blocks, kNoGil)
      .def("run", interruptible<Scenario, std::filesystem::path, bool, RunOptions>(&Scenario::run), kNoGil);
  nb::class_<Simulation>(module, "Simulation")
      .def(nb::init<const Scenario&, const RunOptions&>(), kNoGil)
      .def("sample_blocks", &Simulation::array_blocks, kNoGil)
      .def("record_blocks", &Simulation::record_blocks, kNoGil);
}

void add_navigation(nb::module_& module) {
  using Given = nb::ndarray<const uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
  module.def(
      "receive",
      [](const Scenario& scenario, const ReceiveOptions& options) {
        return receive(scenario, options, signal_check());
      },
      kNoGil);
  module.def(
      "receive_samples",
      [](const Given& bytes, const Channel& channel, const ReceiveOptions& options) {
        return receive(std::as_bytes(std::span(bytes.data(), bytes.size())), channel, options,
                       signal_check());
      },
      kNoGil);
  module.def("receive_files", interruptible<Paths, std::optional<Channel>, ReceiveOptions>(receive_files),
             nb::arg(), nb::arg().none(), nb::arg(), kNoGil);
  module.def(
      "fuse",
      [](const Scenario& scenario, const FuseOptions& options) {
        return fuse(scenario, options, signal_check());
      },
      kNoGil);
  module.def(
      "fuse_run",
      [](const std::filesystem::path& folder, const FuseOptions& options) {
        return fuse(folder, options, signal_check());
      },
      kNoGil);

  module.def("score", score, kNoGil);

  nb::class_<Drive>(module, "Drive")
      .def(nb::init<const Scenario&>(), kNoGil)
      .def(
          "step", [](Drive& self) { self.step(); }, kNoGil)
      .def(
          "command",
          [](Drive& self, double speed_mps, double steering_deg) {
            self.step(Command{speed_mps, steering_deg});
          },
          kNoGil)
      .def("time_s", &Drive::time_s)
      .def("is_over", &Drive::is_over)
      .def("failure", &Drive::failure)
      .def("true_pose", &Drive::true_pose)
      .def("estimated_pose", &Drive::estimated_pose)
      .def("read", &Drive::read, kNoGil)
      .def("finish", &Drive::finish);
}

}  // namespace

NB_MODULE(_core, module) {
  module.def("version", version);
  add_error<InputError>(module, "InputError", "The scenario, an option or the data is wrong.",
                        PyExc_ValueError);
  add_error<JobError>(module, "JobError", "The job could not be finished.", PyExc_RuntimeError);
  add_values(module);
  add_scenario(module);
  add_navigation(module);
}
