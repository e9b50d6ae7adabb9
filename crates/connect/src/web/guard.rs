//! Which addresses a workflow may reach.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

const REFUSED_V4: [([u8; 4], u32); 15] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    // Carrier-grade NAT.
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    // Azure's platform address.
    ([168, 63, 129, 16], 32),
    // Link-local, where clouds serve their metadata.
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

/// Clouds that serve their metadata inside a range for private networks: Alibaba's.
const METADATA_V4: Ipv4Addr = Ipv4Addr::new(100, 100, 100, 200);
/// The first 32 bits of those of Amazon, Google, Oracle, Scaleway and Akamai.
const METADATA_V6: [[u16; 2]; 5] = [
    [0xfd00, 0xec2],
    [0xfd20, 0xce],
    [0xfd00, 0xc1],
    [0xfd00, 0x42],
    [0xfd00, 0xa9fe],
];

/// Whether the address is loopback or on a private network, where an operator may have a service.
/// Link-local and metadata addresses are not.
pub fn is_private(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            let is_shared = matches!(v4.octets(), [100, 64..128, ..]);
            (v4.is_private() || v4.is_loopback() || is_shared) && v4 != METADATA_V4
        }
        IpAddr::V6(v6) => {
            let is_metadata = METADATA_V6
                .iter()
                .any(|start| v6.segments().starts_with(start));
            v6.is_loopback() || v6.is_unique_local() && !is_metadata
        }
    }
}

/// Whether a connection to `target` could arrive at a listener of this machine.
pub fn reaches(target: SocketAddr, listener: SocketAddr) -> bool {
    let (address, bound) = (target.ip().to_canonical(), listener.ip().to_canonical());
    // Only an address of this machine can be bound, and that sends nothing.
    let is_local = || UdpSocket::bind((address, 0)).is_ok();
    target.port() == listener.port() && (address == bound || bound.is_unspecified() && is_local())
}

/// Whether the address belongs to the public internet.
pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => !REFUSED_V4
            .iter()
            .any(|(net, bits)| (v4.to_bits() ^ Ipv4Addr::from(*net).to_bits()) >> (32 - bits) == 0),
        IpAddr::V6(v6) => match v6.segments() {
            // Mapped and NAT64 addresses hold an IPv4 address, which is the one to judge.
            [0, 0, 0, 0, 0, 0xffff, ..] | [0x64, 0xff9b, 0, 0, 0, 0, ..] => {
                is_public(embedded_v4(v6).into())
            }
            [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x2002, ..] | [0x3fff, 0..=0xfff, ..] => false,
            [first, ..] => (0x2000..=0x3fff).contains(&first),
        },
    }
}

fn embedded_v4(address: Ipv6Addr) -> Ipv4Addr {
    Ipv4Addr::from_bits(address.to_bits() as u32)
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_link_local_or_metadata_address_counts_as_private() {
        let never = "169.254.169.254 169.254.170.2 168.63.129.16 100.100.100.200 192.0.0.192 0.0.0.0 224.0.0.1 \
            255.255.255.255 :: fe80::1 fd00:ec2::254 fd00:ec2::23 fd20:ce::254 fd00:c1::a9fe:a9fe ff02::1 \
            ::ffff:169.254.169.254 ::ffff:100.100.100.200 64:ff9b::a9fe:a9fe 2002:a9fe:a9fe::1";
        let private =
            "10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 127.0.0.1 ::1 fd12:3456::1 ::ffff:10.0.0.1";
        for (addresses, expected) in [(never, false), (private, true)] {
            for address in addresses.split_whitespace() {
                let parsed = address.parse().unwrap();
                assert_eq!(super::is_private(parsed), expected, "{address}");
                assert!(!super::is_public(parsed), "{address}");
            }
        }
    }

    #[test]
    fn a_listener_is_known_by_each_of_its_addresses() {
        for (target, listener, expected) in [
            ("127.0.0.1:8040", "127.0.0.1:8040", true),
            ("[::ffff:127.0.0.1]:8040", "127.0.0.1:8040", true),
            ("127.0.0.1:8040", "0.0.0.0:8040", true),
            ("127.0.0.1:8040", "[::]:8040", true),
            ("127.0.0.1:8041", "0.0.0.0:8040", false),
            ("10.0.0.2:8040", "10.0.0.1:8040", false),
        ] {
            let reaches = super::reaches(target.parse().unwrap(), listener.parse().unwrap());
            assert_eq!(reaches, expected, "{target}, {listener}");
        }
    }

    #[test]
    fn only_public_addresses_pass() {
        let refused = "0.0.0.0 10.1.2.3 100.127.0.1 127.0.0.1 168.63.129.16 169.254.169.254 172.31.255.255 192.0.0.8 \
            192.168.1.1 198.19.0.1 203.0.113.7 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00:ec2::254 ff02::1 \
            ::ffff:127.0.0.1 64:ff9b::a00:1 2001::1 2001:db8::1 2002:7f00:1::1";
        let allowed = "1.1.1.1 100.128.0.1 172.32.0.1 168.63.129.17 223.1.1.1 2606:4700::1 ::ffff:1.1.1.1 64:ff9b::101:101";
        for (addresses, expected) in [(refused, false), (allowed, true)] {
            for address in addresses.split_whitespace() {
                assert_eq!(
                    super::is_public(address.parse().unwrap()),
                    expected,
                    "{address}"
                );
            }
        }
    }
}
