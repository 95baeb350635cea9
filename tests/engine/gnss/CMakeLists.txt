navforge_test(gnss navforge_io ZLIB::ZLIB)
navforge_add_folders()
