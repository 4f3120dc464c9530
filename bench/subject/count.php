<?php
// Runs before every request, and appends what the request covered to lines.log:
// the time, the file, the lines that ran and those that did not, between tabs.
// A file is left out if an earlier request covered just the same lines of it.
\pcov\start();

// Registering at shutdown puts this after the app's own shutdown functions.
register_shutdown_function('register_shutdown_function', static function () {
    \pcov\stop();
    $entries = '';
    $now = (int) (microtime(true) * 1e6);
    foreach (\pcov\collect() as $file => $lines) {
        $ran = implode(' ', array_keys($lines, 1, true));
        $mark = __DIR__ . '/seen/' . hash('xxh64', $file . $ran);
        if (!file_exists($mark)) {
            touch($mark);
            $entries .= "$now\t$file\t$ran\t" . implode(' ', array_keys($lines, -1, true)) . "\n";
        }
    }
    if ($entries !== '') {
        file_put_contents(__DIR__ . '/lines.log', $entries, FILE_APPEND | LOCK_EX);
    }
});
