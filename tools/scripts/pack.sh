#!/usr/bin/env bash
# Packs the program, the Python module and their libraries into build/pack/navforge and a tarball beside it. The pack runs from
# any folder on a host that has only the C library and, for CUDA, the NVIDIA driver.
# shellcheck source=tools/scripts/common.sh
. "$(dirname -- "$(readlink -f -- "$0")")/common.sh"
cd "$root"

# The host's own: the driver is built against the host's C library, which must match the host's loader.
host_libraries='^(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|cuda|nvidia-.*))\.so'
pack=build/pack/navforge

install_packages build checkout pack
install_python_packages tests/requirements.txt # which has nanobind
NAVFORGE_CMAKE_OPTIONS="-DNAVFORGE_ALL_GPUS=ON ${NAVFORGE_CMAKE_OPTIONS:-}" \
  configure build -DNAVFORGE_PYTHON=ON -DPython_EXECUTABLE="$root/.venv/bin/python"
make_targets build navforge navforge_python
rm -rf build/pack
mkdir -p $pack/{bin,lib,python/navforge,tools/scripts}
cp build/navforge $pack/bin/
cp build/python/navforge/*.{py,so} $pack/python/navforge/
cp tools/scripts/{gpu-check.sh,gpu_frameworks.py} $pack/tools/scripts/
cp -r examples $pack/
cp docs/licences.md $pack/

ldd build/navforge | while read -r name arrow location; do
  [[ $arrow == '=>' && ! $name =~ $host_libraries ]] || continue
  cp --dereference -- "${location% (0x*}" "$pack/lib/$name"
  # A library's own RUNPATH, as Cyclone DDS has, would hide the program's RPATH.
  patchelf --remove-rpath "$pack/lib/$name"
done
# Unlike a RUNPATH, an RPATH also serves the libraries' own needs. There is no launcher script, so `bench`
# can start the program again, and compute-sanitizer can take it as it is.
# shellcheck disable=SC2016
patchelf --force-rpath --set-rpath '$ORIGIN/../lib' $pack/bin/navforge
# shellcheck disable=SC2016
patchelf --force-rpath --set-rpath '$ORIGIN/../../lib' $pack/python/navforge/*.so

version=$($pack/bin/navforge --version)
tarball=build/pack/${version/ /-}-linux-$(uname -m).tar.gz
tar --create --gzip --owner=0 --group=0 --file "$tarball" --directory build/pack navforge

glibc=$(objdump -p $pack/bin/navforge $pack/lib/* | grep -o 'GLIBC_[0-9.]*[0-9]' | sort -V | tail -n 1)
echo
echo "Packed $tarball ($(du -h "$tarball" | cut -f 1)). On a host with glibc ${glibc#*_} or later:"
echo "  tar xf ${tarball##*/} && navforge/tools/scripts/gpu-check.sh"
has_cuda build || echo "This pack will not use a GPU: the build has no CUDA (it needs nvcc 12 or later)." >&2
