def may_pay(*a):
    return False
