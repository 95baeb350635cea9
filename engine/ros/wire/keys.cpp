#include "navforge/engine/ros/wire/keys.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/runtime/folder/output_folder.hpp"

namespace navforge::ros {
namespace {

namespace fs = std::filesystem;

void expect_openssl(bool done) {
  if (!done) throw JobError("cannot make the keys: {}", ERR_error_string(ERR_get_error(), nullptr));
}

template <class T, class Free>
std::shared_ptr<T> owned(T* object, Free free) {
  expect_openssl(object != nullptr);
  return {object, free};
}

template <class Write>
std::string text_from(Write write) {
  const auto memory = owned(BIO_new(BIO_s_mem()), BIO_free);
  expect_openssl(write(memory.get()) > 0);
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(memory.get(), &text);
  return {text, size};
}

struct Identity {
  std::shared_ptr<EVP_PKEY> key = owned(EVP_EC_gen("P-256"), EVP_PKEY_free);
  std::shared_ptr<X509> certificate = owned(X509_new(), X509_free);

  // Valid from 1970, since a car's computer may have no clock. With no issuer it is an authority.
  Identity(const std::string& name, int serial, const Identity* issuer) {
    X509* made = certificate.get();
    const Identity& signer = issuer != nullptr ? *issuer : *this;
    const auto constraints =
        owned(X509V3_EXT_conf_nid(nullptr, nullptr, NID_basic_constraints,
                                  issuer != nullptr ? "critical,CA:FALSE" : "critical,CA:TRUE"),
              X509_EXTENSION_free);
    expect_openssl(
        X509_set_version(made, X509_VERSION_3) && ASN1_INTEGER_set(X509_get_serialNumber(made), serial) &&
        ASN1_TIME_set(X509_getm_notBefore(made), 0) &&
        ASN1_TIME_set_string(X509_getm_notAfter(made), "21000101000000Z") &&
        X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                                   reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0) &&
        X509_set_issuer_name(made, X509_get_subject_name(signer.certificate.get())) &&
        X509_set_pubkey(made, key.get()) && X509_add_ext(made, constraints.get(), -1) &&
        X509_sign(made, signer.key.get(), EVP_sha256()));
  }

  std::string certificate_pem() const {
    return text_from([&](BIO* out) { return PEM_write_bio_X509(out, certificate.get()); });
  }
  std::string key_pem() const {
    return text_from([&](BIO* out) {
      return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
    });
  }
  // DDS Security 1.1, 9.4.1.1: S/MIME, with a detached signature.
  std::string signed_document(const std::string& xml) const {
    constexpr int kFlags = PKCS7_DETACHED | PKCS7_STREAM | PKCS7_TEXT;
    const auto in = owned(BIO_new_mem_buf(xml.c_str(), -1), BIO_free);
    const auto signature =
        owned(PKCS7_sign(certificate.get(), key.get(), nullptr, in.get(), kFlags), PKCS7_free);
    return text_from([&](BIO* out) { return SMIME_write_PKCS7(out, signature.get(), in.get(), kFlags); });
  }
};

constexpr const char* kAllDomains = "<domains><id_range><min>0</min><max>230</max></id_range></domains>";

std::string governance_xml() {
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<dds><domain_access_rules><domain_rule>
{}
<allow_unauthenticated_participants>false</allow_unauthenticated_participants>
<enable_join_access_control>true</enable_join_access_control>
<discovery_protection_kind>ENCRYPT</discovery_protection_kind>
<liveliness_protection_kind>ENCRYPT</liveliness_protection_kind>
<rtps_protection_kind>SIGN</rtps_protection_kind>
<topic_access_rules><topic_rule>
<topic_expression>*</topic_expression>
<enable_discovery_protection>true</enable_discovery_protection>
<enable_liveliness_protection>true</enable_liveliness_protection>
<enable_read_access_control>true</enable_read_access_control>
<enable_write_access_control>true</enable_write_access_control>
<metadata_protection_kind>ENCRYPT</metadata_protection_kind>
<data_protection_kind>NONE</data_protection_kind>
</topic_rule></topic_access_rules>
</domain_rule></domain_access_rules></dds>
)",
                     kAllDomains);
}

// A vehicle's keys are the likeliest to be stolen, so they cannot publish commands or goals.
std::string permissions_xml(const std::string& side) {
  std::string published = "<topic>*</topic>";
  if (side == "vehicle") {
    published = "<topic>ros_discovery_info</topic><topic>rr*/vehicle/*</topic>";
    for (const char* name : {"clock", "imu", "imu[0-9]", "imu[0-9][0-9]", "fix", "fix_velocity", "scan",
                             "obstacle_scan", "joint_states", "points", "features", "camera_info", "odom",
                             "tf", "robot_description", "ground_truth", "tf_static", "diagnostics"})
      published += fmt::format("<topic>rt*/{}</topic>", name);
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<dds><permissions><grant name="{0}">
<subject_name>CN={0}</subject_name>
<validity><not_before>1970-01-01T00:00:00</not_before><not_after>2100-01-01T00:00:00</not_after></validity>
<allow_rule>{1}
<publish><topics>{2}</topics></publish>
<subscribe><topics><topic>*</topic></topics></subscribe>
</allow_rule>
<default>DENY</default>
</grant></permissions></dds>
)",
                     side, kAllDomains, published);
}

}  // namespace

void make_keys(const fs::path& folder) {
  if (folder.empty()) throw InputError("the keys need a folder");
  const auto is_draft = [](const fs::path& entry) {
    return entry.filename() == runtime::OutputFolder::kDrafts;
  };
  if (exists(folder) &&
      (!is_directory(folder) || !std::ranges::all_of(fs::directory_iterator(folder), is_draft)))
    throw InputError("{} exists, and keys are never replaced; choose a new folder", folder.string());
  const std::vector<std::string> sides = {"server", "vehicle", "user"};
  runtime::OutputFolder output({.folder = folder, .names = sides});
  const Identity authority("navforge", 1, nullptr);
  int serial = 1;
  for (const std::string& side : sides) {
    const fs::path own = output.drafts() / side;
    create_directories(own);
    permissions(own, fs::perms::owner_all);
    const Identity identity(side, ++serial, &authority);
    write_file(own / "identity_ca.cert.pem", authority.certificate_pem());
    write_file(own / "permissions_ca.cert.pem", authority.certificate_pem());
    write_file(own / "cert.pem", identity.certificate_pem());
    write_file(own / "key.pem", identity.key_pem());
    permissions(own / "key.pem", fs::perms::owner_read | fs::perms::owner_write);
    write_file(own / "governance.p7s", authority.signed_document(governance_xml()));
    write_file(own / "permissions.p7s", authority.signed_document(permissions_xml(side)));
  }
  output.commit();
}

std::map<std::string, std::string> security_properties(const fs::path& folder) {
  const auto file = [&](const char* name) {
    if (access((folder / name).c_str(), R_OK) != 0)
      throw InputError(
          "cannot read {}: {}. --keys takes the server's or the vehicle's folder from `navforge keys`",
          (folder / name).string(), std::strerror(errno));
    return "file:" + absolute(folder / name).string();
  };
  return {{"dds.sec.auth.identity_ca", file("identity_ca.cert.pem")},
          {"dds.sec.auth.identity_certificate", file("cert.pem")},
          {"dds.sec.auth.private_key", file("key.pem")},
          {"dds.sec.access.permissions_ca", file("permissions_ca.cert.pem")},
          {"dds.sec.access.governance", file("governance.p7s")},
          {"dds.sec.access.permissions", file("permissions.p7s")},
          {"dds.sec.auth.library.path", "dds_security_auth"},
          {"dds.sec.auth.library.init", "init_authentication"},
          {"dds.sec.auth.library.finalize", "finalize_authentication"},
          {"dds.sec.crypto.library.path", "dds_security_crypto"},
          {"dds.sec.crypto.library.init", "init_crypto"},
          {"dds.sec.crypto.library.finalize", "finalize_crypto"},
          {"dds.sec.access.library.path", "dds_security_ac"},
          {"dds.sec.access.library.init", "init_access_control"},
          {"dds.sec.access.library.finalize", "finalize_access_control"}};
}

}  // namespace navforge::ros
