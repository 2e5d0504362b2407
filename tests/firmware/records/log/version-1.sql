-- A roll log as the first release wrote it, in the middle of a chain.
BEGIN TRANSACTION;
CREATE TABLE dice (
    roll INTEGER NOT NULL, place INTEGER NOT NULL, kind TEXT NOT NULL, value INTEGER NOT NULL, source TEXT NOT NULL,
    use TEXT NOT NULL, slot TEXT NOT NULL, read_as INTEGER, confidence REAL, colour TEXT, name TEXT, doubt TEXT,
    PRIMARY KEY (roll, place)
) WITHOUT ROWID;
INSERT INTO "dice" VALUES(1,0,'d12',12,'read','counted','1',12,0.99,'white',NULL,NULL);
INSERT INTO "dice" VALUES(1,1,'d12',8,'read','counted','2',8,0.99,'white',NULL,NULL);
CREATE TABLE pictures (running INTEGER PRIMARY KEY, roll INTEGER NOT NULL, place INTEGER NOT NULL, jpeg BLOB NOT NULL);
INSERT INTO "pictures" VALUES(2,1,0,X'FFD8');
INSERT INTO "pictures" VALUES(4,1,1,X'FFD8');
CREATE TABLE rolls (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, "check" TEXT NOT NULL, system TEXT NOT NULL, player TEXT NOT NULL,
    outcome TEXT NOT NULL, headline TEXT NOT NULL, number INTEGER NOT NULL, working TEXT NOT NULL, success INTEGER,
    quality INTEGER, chance REAL, chain INTEGER NOT NULL, notes TEXT NOT NULL, effects TEXT NOT NULL,
    simulated INTEGER NOT NULL, status TEXT NOT NULL, replaces INTEGER, secret_of TEXT
);
INSERT INTO "rolls" VALUES(1,1800014400.0,'d11 average','d11','Ada','{"success": true, "total": 8, "opportunities": ["better"]}','Success',8,'8 against 6',1,NULL,5.45454545454545414174e-01,1,'[]','["ally-easier"]',0,'standing',NULL,NULL);
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "state" VALUES('play','{"version": 1, "open": {"first_check": "d11 average", "check": "d11 average", "player": "Ada", "counter": 3, "reminders": [{"id": 2, "effect": "ally-easier", "player": "Ada", "roll": 1, "opportunity": 0, "applied": false}], "roll": {"serial": 3, "check": "d11 average", "kinds": ["d12", "d12"], "dice": [[["d12", 12, "read", "counted", "1", 12, 0.99, "white", null, null], "/9g="]], "fresh": 0, "in_turn": false}}, "secret_in_tray": false}');
CREATE INDEX rolls_by_time ON rolls (time);
CREATE INDEX rolls_by_player ON rolls (player COLLATE NOCASE);
CREATE INDEX rolls_by_check ON rolls ("check");
CREATE INDEX secret_rolls ON rolls (secret_of) WHERE secret_of IS NOT NULL;
CREATE INDEX pictures_by_roll ON pictures (roll, place);
COMMIT;
PRAGMA user_version = 1;
