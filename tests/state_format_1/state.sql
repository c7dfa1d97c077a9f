-- The state that version 0.1.0 left after three runs of job.toml. It stays as it is whatever later versions write.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE job (published_runs INTEGER NOT NULL);
INSERT INTO job VALUES(2);
CREATE TABLE runs (
  id INTEGER PRIMARY KEY, run_number INTEGER, started TEXT NOT NULL, seconds REAL, status TEXT NOT NULL, error TEXT,
  log TEXT, rows_read INTEGER, rows_written INTEGER, rows_filtered INTEGER, rows_rejected INTEGER, folder TEXT);
INSERT INTO runs VALUES(1,1,'2025-03-04 01:00:00',0.086996848000000001621,'done','','',6,6,0,0,'');
INSERT INTO runs VALUES(2,NULL,'2025-03-05 01:00:00',0.016980853000000000613,'failed','accounts-2025.csv, line 5: "short" has 1 field, not 4; quote any value that holds the delimiter, set `skip_last` for a footer, or set `on_error` to reject such rows','',NULL,NULL,NULL,NULL,NULL);
INSERT INTO runs VALUES(3,2,'2025-03-06 01:00:00',0.19614772499999999499,'unfinished','cannot deliver changes-2-42.csv of run 2 to the command cp: it exited with status 1: cp: cannot create regular file ''inbox/'': Not a directory; it is kept for outfeed deliver or the next run','',6,2,4,0,'');
CREATE TABLE run_files (
  run INTEGER, position INTEGER, path TEXT NOT NULL, rows INTEGER NOT NULL, bytes INTEGER NOT NULL,
  is_rejects INTEGER NOT NULL, PRIMARY KEY (run, position)) WITHOUT ROWID;
INSERT INTO run_files VALUES(1,1,'out/changes-1-41.csv',3,55,0);
INSERT INTO run_files VALUES(1,2,'out/new-1.csv',3,24,0);
INSERT INTO run_files VALUES(3,1,'out/changes-2-42.csv',1,31,0);
INSERT INTO run_files VALUES(3,2,'out/new-2.csv',1,14,0);
CREATE TABLE steps (
  position INTEGER PRIMARY KEY, run INTEGER NOT NULL, action INTEGER NOT NULL, staged TEXT NOT NULL,
  destination TEXT NOT NULL);
CREATE TABLE sequences (key TEXT, period TEXT, next INTEGER NOT NULL, PRIMARY KEY (key, period)) WITHOUT ROWID;
INSERT INTO sequences VALUES('changes','',43);
CREATE TABLE watermarks (
  export TEXT PRIMARY KEY, definition TEXT, watermark INTEGER, hold INTEGER NOT NULL, key_columns BLOB NOT NULL,
  value_columns BLOB NOT NULL, whole_source INTEGER NOT NULL, odd_stamps INTEGER NOT NULL,
  compacted_entries INTEGER NOT NULL, server_clock INTEGER NOT NULL, open_transactions BLOB NOT NULL);
INSERT INTO watermarks VALUES('changes','8be9ed95543b82087bed257a96245a3a142e28be7ac18272d2a44dfe8653ba83',1741172400000000,9223372036854775807,X'020000006964',X'020000006964040000006e616d6506000000726567696f6e020000006174',1,0,3,-9223372036854775808,X'');
INSERT INTO watermarks VALUES('new','8be9ed95543b82082d06800538d394c2142e28be7ac18272d2a44dfe8653ba83',1741172400000000,9223372036854775807,X'020000006964',X'020000006964040000006e616d6506000000726567696f6e020000006174',0,0,3,-9223372036854775808,X'');
CREATE TABLE ledger (
  id INTEGER PRIMARY KEY, export TEXT NOT NULL, latest INTEGER NOT NULL, count INTEGER NOT NULL, entries BLOB NOT NULL);
INSERT INTO ledger VALUES(1,'changes',1741003200000000,3,X'9fee98a46bff8fe880a09582a7db970600060100000001311e13fd8c64d9eb3c80909de91a1401328fb0ba37fc341aff80909de91a140133');
INSERT INTO ledger VALUES(2,'new',1741003200000000,3,X'9fee98a46bff8fe880a09582a7db970600060100000001311e13fd8c64d9eb3c80909de91a1401328fb0ba37fc341aff80909de91a140133');
INSERT INTO ledger VALUES(3,'changes',1741172400000000,1,X'a5eaf153fe10f20780b0a8a6c9e597060006010000000132');
INSERT INTO ledger VALUES(4,'changes',1740999600000000,1,X'1e13fd8c64d9eb3c80b0b2ebc1db97060206010000000132');
INSERT INTO ledger VALUES(5,'new',1741172400000000,1,X'a5eaf153fe10f20780b0a8a6c9e597060006010000000132');
CREATE TABLE deliveries (
  id INTEGER PRIMARY KEY, kind INTEGER, export TEXT, position INTEGER, identity TEXT, as_written TEXT, address TEXT,
  name TEXT, size INTEGER, sha256 TEXT, token TEXT, job TEXT, run INTEGER, time TEXT, rows INTEGER, copy TEXT,
  local_path TEXT, local_sha256 TEXT, local_encoding TEXT, keeps_local INTEGER, status INTEGER, is_repeat INTEGER,
  accepted INTEGER, staked INTEGER, error TEXT, removes_local INTEGER);
INSERT INTO deliveries VALUES(1,0,'changes',0,'bank','cp #4f947771','','changes-1-41.csv',55,'ad8cff8512de4b01d929a4ac2077ae34f904267dbaaa5919b0af15ea52da5b8c','d87f736607cca89daa30dfa9','job',1,'2025-03-04T01:00:00+00:00',3,'7f30587631075bc7a862b7fc','/srv/jobs/out/changes-1-41.csv','ad8cff8512de4b01d929a4ac2077ae34f904267dbaaa5919b0af15ea52da5b8c','UTF-8',1,2,0,0,55,'',0);
INSERT INTO deliveries VALUES(2,0,'changes',0,'bank','cp #4f947771','','changes-2-42.csv',31,'7068696b2626a16dc38fc83fc37beed84c539b76aab1fa6353331e80f59ed50b','b1cc03453c2646abf16bbd17','job',2,'2025-03-06T01:00:00+00:00',1,'f6c4f8fd1a16e11d4eecf9c4','/srv/jobs/out/changes-2-42.csv','7068696b2626a16dc38fc83fc37beed84c539b76aab1fa6353331e80f59ed50b','UTF-8',1,0,1,0,0,'it exited with status 1: cp: cannot create regular file ''inbox/'': Not a directory',0);
CREATE INDEX ledger_by_time ON ledger (export, latest, count);
CREATE INDEX deliveries_by_file ON deliveries (run, local_path);
CREATE INDEX deliveries_unfinished ON deliveries (id) WHERE status < 2;
CREATE INDEX deliveries_to_remove ON deliveries (id) WHERE removes_local;
COMMIT;
