//! `type: s3`

use super::Given;
use crate::Period;
use crate::record::record;

record! {
    /// A bucket at Amazon, or on a server that speaks its protocol. See [S3](s3.md).
    pub struct S3 {
        /// The bucket's name.
        required "bucket" => bucket: Given,
        /// The folder where paths start. Default: the top of the bucket.
        optional "prefix" => prefix: Option<Given>,
        /// Default: `us-east-1`.
        optional "region" => region: Option<Given>,
        /// The server's address. Default: Amazon's for the region.
        optional "endpoint" => endpoint: Option<Given>,
        /// Whether the bucket's name goes before the host of `endpoint`, instead of into the path.
        optional "virtualHost" => virtual_host: bool,
        /// Default: requests are not signed.
        optional "accessKeyId" => access_key_id: Option<Given>,
        /// Goes with `accessKeyId`.
        optional "secretAccessKey" => secret_access_key: Option<Given>,
        /// For temporary credentials.
        optional "sessionToken" => session_token: Option<Given>,
        /// Certificates in PEM to trust beside the system's.
        optional "ca" => ca: Option<Given>,
        /// How long the server may be silent. Default: `30s`.
        optional "timeout" => timeout: Option<Period>,
    }
}
