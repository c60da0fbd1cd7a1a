//! Limits on work, time and depth end a search.

use std::time::{Duration, Instant};

use super::*;

/// Spends all that is left, up to 10,000 units, and tells how much that was.
fn drain(budget: &mut Budget) -> u64 {
    let mut units = 0;
    while units < 10_000 && !budget.is_spent() {
        budget.spend(1);
        units += 1;
    }
    units
}

#[test]
fn a_loan_gets_its_share_and_returns_what_it_does_not_use() {
    let budget = &mut Budget::new(Some(1000), None);
    assert_eq!(budget.share(3, 4, drain), 750);
    assert_eq!(budget.cap(50, drain), 50);
    budget.cap(100, |loan| loan.spend(10));
    // An overrun is counted, but costs the lender only what it lent.
    budget.cap(20, |loan| loan.spend(500));
    assert_eq!((drain(budget), budget.spent()), (170, 1480));
    assert_eq!((budget.cap(50, drain), budget.linear(0, drain)), (0, 10_000));
}

#[test]
fn a_deadline_is_shared_like_work() {
    let hour = Duration::from_secs(3600);
    let budget = &mut Budget::new(None, Some(Instant::now() + 4 * hour));
    let lent = budget.share(3, 4, |loan| loan.deadline()).unwrap() - Instant::now();
    assert!(2 * hour < lent && lent <= 3 * hour && !budget.is_spent());
}

#[test]
fn a_budget_and_its_loans_notice_the_deadline_and_a_cancellation() {
    let late = &mut Budget::new(None, Some(Instant::now()));
    assert!(late.cap(10, drain) == 1 && late.is_late());

    let cancel = Cancel::new();
    Budget::unlimited().until(Some(&cancel)).linear(0, |loan| {
        (0..100).for_each(|_| loan.spend(1000));
        assert!(!loan.is_spent());
        cancel.cancel();
        (0..5).for_each(|_| loan.spend(1000));
        assert!(loan.is_late());
    });
}
