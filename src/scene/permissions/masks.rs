//! How the permissions of an item or a prim may change.

use region_format::{PermissionMask, Permissions};

const RIGHTS: PermissionMask = PermissionMask::COPY
    .union(PermissionMask::MODIFY)
    .union(PermissionMask::TRANSFER)
    .union(PermissionMask::EXPORT);
/// An object in an inventory keeps in its lowest bits what its contents allow a next owner.
pub(super) const FOLDED: PermissionMask = PermissionMask::from_bits_retain(0xf);
pub(super) const FOLDING_SHIFT: u32 = 13;

/// The permissions that something has once it has changed hands.
pub fn for_next_owner(given: Permissions) -> Permissions {
    let mut allowed = (given.next_owner | !RIGHTS) - PermissionMask::EXPORT;
    // Nothing is both no-copy and no-transfer.
    if !allowed.contains(PermissionMask::COPY) {
        allowed |= PermissionMask::TRANSFER;
    }
    let base = (given.base & allowed) | PermissionMask::MOVE;
    Permissions {
        base,
        owner: (given.owner | PermissionMask::MOVE) & base,
        group: PermissionMask::empty(),
        everyone: given.everyone & base,
        next_owner: given.next_owner & base,
    }
}

/// Like [`for_next_owner`], for an object in an inventory: its contents may forbid more.
pub fn for_next_owner_of_object(mut given: Permissions) -> Permissions {
    let folded = given.owner & FOLDED;
    if !folded.is_empty() {
        // Contents that cannot be modified do not lock the object around them.
        let inside = PermissionMask::from_bits_retain(folded.bits() << FOLDING_SHIFT);
        given.next_owner &= inside | PermissionMask::MODIFY | !RIGHTS;
    }
    for_next_owner(given)
}

/// What an owner gets who asks for other permissions: nothing beyond what they have themselves.
pub fn narrowed(current: Permissions, asked: Permissions) -> Permissions {
    let own = current.owner & current.base;
    let mut next_owner = (asked.next_owner & current.base) | PermissionMask::MOVE;
    if !next_owner.contains(PermissionMask::COPY) {
        next_owner |= current.base & PermissionMask::TRANSFER;
    }
    // A copy that another takes is a transfer.
    let shared =
        if own.contains(PermissionMask::TRANSFER) { own } else { own - PermissionMask::COPY };
    Permissions {
        group: asked.group & shared,
        everyone: asked.everyone & (shared - PermissionMask::MODIFY),
        next_owner,
        ..current
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn permissions() -> impl Strategy<Value = Permissions> {
        any::<[u32; 5]>().prop_map(|masks| {
            let [base, owner, group, everyone, next_owner] =
                masks.map(PermissionMask::from_bits_retain);
            Permissions { base, owner, group, everyone, next_owner }
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn giving_never_adds_a_right(own in permissions(), asked in permissions()) {
            let given = narrowed(own, asked);
            for taken in [for_next_owner(given), for_next_owner_of_object(given)] {
                prop_assert!((own.owner & own.base).contains(taken.owner & RIGHTS));
                let copy_and_modify = PermissionMask::COPY | PermissionMask::MODIFY;
                prop_assert!(asked.next_owner.contains(taken.base & copy_and_modify));
            }
        }
    }

    #[test]
    fn contents_make_an_object_no_copy_but_leave_it_modifiable() {
        let owner = PermissionMask::FULL | PermissionMask::from_bits_retain(1);
        let given = Permissions { owner, next_owner: PermissionMask::FULL, ..Default::default() };
        let taken = for_next_owner_of_object(given).owner;
        assert_eq!(taken & RIGHTS, PermissionMask::MODIFY | PermissionMask::TRANSFER);
    }
}
