# Makes phpLiteAdmin in ./app from the Debian packages unpacked in $1.
from=$1
mkdir app databases
cp -a "$from/usr/share/phpliteadmin/phpliteadmin.php" "$from/usr/share/phpliteadmin/languages" app
ln -s "$from/usr/share/javascript" app/javascript
cat >app/phpliteadmin.config.php <<'END'
<?php
$password = 'bench-password';
$directory = '../databases';
END
php <<'END'
<?php
(new PDO('sqlite:databases/library.sqlite'))->exec("
    CREATE TABLE authors (id INTEGER PRIMARY KEY, name TEXT NOT NULL, born INTEGER);
    CREATE TABLE books (id INTEGER PRIMARY KEY, author INTEGER REFERENCES authors, title TEXT NOT NULL, price REAL, notes TEXT);
    CREATE VIEW catalogue AS SELECT title, name, price FROM books JOIN authors ON authors.id = author;
    INSERT INTO authors VALUES (1, 'Jane Austen', 1775), (2, 'Mary Shelley', 1797), (3, 'Homer', NULL);
    INSERT INTO books VALUES (1, 1, 'Emma', 7.5, NULL), (2, 1, 'Persuasion', 6, 'worn'), (3, 2, 'Frankenstein', 8.25, NULL), (4, 3, 'Odyssey', 12, 'verse');
");
END
