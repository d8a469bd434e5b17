use ticket_lock::Mutex;

#[test]
fn no_update_is_lost() {
    let count = Mutex::new(0);
    let work = || (0..200).for_each(|_| *count.lock() += 1);
    std::thread::scope(|scope| {
        scope.spawn(work);
        work();
    });
    assert_eq!(count.into_inner(), 400);
}
