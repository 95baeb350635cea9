navforge_module(core PUBLIC fmt::fmt Eigen3::Eigen PRIVATE ZLIB::ZLIB PkgConfig::libarchive PkgConfig::GeographicLib)
target_compile_definitions(navforge_core PUBLIC NAVFORGE_VERSION="${PROJECT_VERSION}")

# The geoid is built into the program, which therefore needs no data file at run time.
find_file(NAVFORGE_EGM96_GRID egm96_15.gtx PATH_SUFFIXES share/proj REQUIRED DOC "From PROJ's data package")
file(SHA1 "${NAVFORGE_EGM96_GRID}" digest) # ccache cannot see what .incbin reads
target_compile_definitions(navforge_core PRIVATE NAVFORGE_EGM96_GRID="${NAVFORGE_EGM96_GRID}" NAVFORGE_EGM96_SHA1=${digest})
