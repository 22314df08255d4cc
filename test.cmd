@echo off
rem Set everything up, and run the tests on all cores. Arguments go to pytest.
"%~dp0packaging\windows_checkout.cmd" test %*
